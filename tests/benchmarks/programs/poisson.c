/* Solves Poisson's equation on a square again and again, with PETSc's conjugate gradients. */
#include <petscksp.h>

enum { SIDE = 128, SOLVES = 80 };

static PetscErrorCode set_row(Mat matrix, PetscInt row)
{
    const PetscInt x = row % SIDE, y = row / SIDE;
    /* PETSc passes over a negative column. */
    const PetscInt columns[] = {row, x > 0 ? row - 1 : -1, x < SIDE - 1 ? row + 1 : -1,
                                y > 0 ? row - SIDE : -1, y < SIDE - 1 ? row + SIDE : -1};
    const PetscScalar values[] = {4, -1, -1, -1, -1};
    return MatSetValues(matrix, 1, &row, 5, columns, values, INSERT_VALUES);
}

static PetscErrorCode assemble(Mat *matrix)
{
    PetscInt first, end;
    PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, SIDE * SIDE, SIDE * SIDE,
                           5, NULL, 2, NULL, matrix));
    PetscCall(MatGetOwnershipRange(*matrix, &first, &end));
    for (PetscInt row = first; row < end; row++)
        PetscCall(set_row(*matrix, row));
    PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
    return MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY);
}

int main(int argc, char **argv)
{
    Mat matrix;
    Vec solution, source;
    KSP solver;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(assemble(&matrix));
    PetscCall(MatCreateVecs(matrix, &solution, &source));
    PetscCall(VecSet(source, 1));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
    PetscCall(KSPSetType(solver, KSPCG));
    PetscCall(KSPSetOperators(solver, matrix, matrix));
    PetscCall(KSPSetErrorIfNotConverged(solver, PETSC_TRUE));
    for (int solve = 0; solve < SOLVES; solve++)
        PetscCall(KSPSolve(solver, source, solution));
    return PetscFinalize();
}
