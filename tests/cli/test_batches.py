"""Several files, or a column `batch`, make one analysis."""
import pandas
import pytest


def course(header, *rows):
    return "\n".join([header, *rows, ""])


def readings(tmp_path, out="out"):
    states = pandas.read_csv(tmp_path / out / "states.csv").dropna(subset="reading")
    return {(row.series, row.time, row.species): row.reading for row in states.itertuples()}


def test_files_are_joined_by_name_and_keep_their_series_and_times(kinetrace, tmp_path):
    (tmp_path / "mon.csv").write_text(course("series,time (min),ERK,AKT,stim:EGF", "a,0,1,2,1", "a,30,3,4,1"))
    (tmp_path / "tue.csv").write_text(course("series,time (h),stim:IGF,AKT", "a,0,1,5", "a,0.5,1,6"))
    said = kinetrace("infer", "tue.csv", "mon.csv", "--no-refine", "--out", "out").stdout
    assert readings(tmp_path) == {("mon:a", 0, "ERK"): 1, ("mon:a", 0, "AKT"): 2, ("mon:a", 30, "ERK"): 3,
                                  ("mon:a", 30, "AKT"): 4, ("tue:a", 0, "AKT"): 5, ("tue:a", 30, "AKT"): 6}
    assert "tue has 1 of the 2 channels" in said
    assert '"batch":"tue"' in (tmp_path / "out/report.html").read_text()


def test_a_series_that_a_batch_column_repeats_is_another_series(kinetrace, tmp_path):
    (tmp_path / "t.csv").write_text(
        course("batch,series,time,ERK", "x,a,0,1", "x,a,5,2", "y,a,0,3", "y,a,5,4"))
    kinetrace("infer", "t.csv", "--no-refine", "--out", "out")
    assert readings(tmp_path) == {("a x", 0, "ERK"): 1, ("a x", 5, "ERK"): 2,
                                  ("a y", 0, "ERK"): 3, ("a y", 5, "ERK"): 4}
    assert '"batch":"y"' in (tmp_path / "out/report.html").read_text()


def test_a_sample_sheet_gives_batches(kinetrace, tmp_path):
    (tmp_path / "r.csv").write_text(course("Protein.Group,Genes,r1,r2,r3,r4", "P1,ERK,1,2,3,4"))
    (tmp_path / "s.csv").write_text(
        course("run,series,time,batch", "r1,a,0,x", "r2,a,5,x", "r3,a,0,y", "r4,a,5,y"))
    kinetrace("infer", "r.csv", "--samples", "s.csv", "--no-refine", "--out", "out")
    assert {series for series, _, _ in readings(tmp_path)} == {"a x", "a y"}
    assert '"batch":"y"' in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize("second, cause", [
    (course("time,ERK", "0,1", "5,3"), "--time-unit"),
    (course("time (min),ERK", "0,1", "5,2"), "same contents"),
    (course("well,time (min),ERK", "A1,0,1", "A1,5,2"), "of one kind")])
def test_files_that_are_no_batches_of_one_experiment_are_refused(kinetrace, tmp_path, second, cause):
    (tmp_path / "a.csv").write_text(course("time (min),ERK", "0,1", "5,2"))
    (tmp_path / "b.csv").write_text(second)
    assert cause in kinetrace("infer", "a.csv", "b.csv", "--out", "out", status=2).stderr
