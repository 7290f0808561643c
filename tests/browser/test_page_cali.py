"""The page of a .cali file shows no value that the file lacks."""

from reading.test_cali import RANKS, STATISTICS, changed


def test_statistics_have_no_ranks(reader):
    reader.open(STATISTICS)
    texts = reader.tour()
    assert "4 ranks ran for at least 10.0 s, and spent 20.0%" in reader.text("header")
    assert "only statistics" in texts["Ranks"] and "only statistics" in texts["Call tree"]
    assert "does not hold" in texts["Messages"]
    reader.click("Call tree")
    assert ("solve", "-", "9.00 s", "-") in reader.columns(None, "Name", "Calls", "Max", "Max rank")


def test_ranks_may_lack_mpi(reader):
    reader.open(changed(reader.job, RANKS, ("mpi.function", "loop")))
    reader.tour()
    assert "2 ranks ran for 8.00 s." in reader.text("header")
    reader.click("Ranks")
    assert reader.table("Totals") == [{"Rank": rank, "Run": "8.00 s"} for rank in "01"]
    reader.open(RANKS)
    reader.tour()
    reader.click("Ranks")
    assert reader.columns("Totals", "In MPI") == [("4.00 s",), ("1.00 s",)]
