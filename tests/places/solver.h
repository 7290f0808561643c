#pragma once

void solver_norm(void);
void solver_exchange(void);
void solver_run(void);
