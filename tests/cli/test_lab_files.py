"""Arrangements that labs' own files have: PerkinElmer's grids, columns of cells, search engines' lists."""
import json

import pandas
import pytest

from tests.cli.live import Engine
from tests.cli.test_more_readers import states
from tests.cli.test_plate_readers import (CHANNELS, TIMES, WELLS, clock, joined, matrix, planted, readings,
                                          value,
                                          write_text, write_workbook)


def information(time, label, plate=1):
    return [["Plate information"], ["Plate", "Repeat", "Barcode", "Label", "Measurement date"],
            [plate, time // 600 + 1, "", label, f"10/13/2022 {clock(time + 36000)}"], [],
            ["Background information"], ["Plate", "Label", "Result", "Signal", "Meastime"],
            [plate, label, 0, 162, "00:00:00.000"], []]


def results(channel, time):
    return [[f"Results for {channel}"], *matrix(channel, time), []]


PLATE_MAP = [["Platemap:"], ["", "01", "02", "03"], ["A", "-", "-", "-"], ["B", "-", "-", "-"], []]
READS = [(channel, time) for time in TIMES for channel in CHANNELS]
ENVISION = {
    "information above": joined(information(t, c) + results(c, t) for c, t in READS) + PLATE_MAP,
    "information below": joined(results(c, t) + information(t, c) for c, t in READS) + PLATE_MAP,
    "bare grids": joined(information(t, c) + [row[1:] for row in results(c, t)[2:]] for c, t in READS),
    "no titles": joined(information(t, c) + results(c, t)[1:] for c, t in READS),
}
KALEIDO = [["EnSight Results from"], ["Measurement Date", "2023-05-17 16:21:30"], []] + joined(
    [[f"Result for {c}"], ["Barcode", "Repeat", "Loop no"], ["V-1", t // 600 + 1], [], *matrix(c, t), []]
    for c, t in READS) + PLATE_MAP
KALEIDO += [["Time", "Author", "Message"], ["2023 - 05 - 17 16: 21:30", "me", "Started"]]


def each_way(folder, rows):
    return (write_text(folder / "plain.csv", rows, ","), write_workbook(folder / "book.xlsx", rows),
            write_text(folder / "german.csv", rows, ";", ",", "cp1252"))


@pytest.mark.parametrize("name", ENVISION)
def test_an_envision_s_repeats_are_timed_by_their_dates(kinetrace, tmp_path, name):
    for path in each_way(tmp_path, ENVISION[name]):
        assert readings(kinetrace("convert", path)) == planted(), path.name


def test_an_envision_s_calculations_are_no_species(kinetrace, tmp_path):
    rows = ENVISION["information above"] + joined(
        information(t, "") + [["Calculated results: Calc 1: Ratio = X / Y"], *matrix("OD", t), []]
        for t in TIMES)
    kinetrace("infer", write_text(tmp_path / "run.txt", rows), "--no-refine", "--out", "out")
    species = set(pandas.read_csv(tmp_path / "out/states.csv").species)
    assert species and not any("Calc" in name for name in species)


def test_kaleido_s_repeats_need_their_interval(kinetrace, tmp_path):
    for path in each_way(tmp_path, KALEIDO):
        assert "--interval" in kinetrace("convert", path, status=2).stderr
        assert readings(kinetrace("convert", path, "--interval", "10min")) == planted(), path.name


def test_an_enspire_s_list_needs_its_interval(kinetrace, tmp_path):
    rows = information(0, "") + [["Well", "Sample", *(f"{c}:Result" for c in CHANNELS)]]
    rows += [[w, "-", *(value(w, c, t) for c in CHANNELS)] for t in TIMES for w in WELLS]
    for path in each_way(tmp_path, rows + [[]] + PLATE_MAP):
        assert "--interval" in kinetrace("convert", path, status=2).stderr
        assert readings(kinetrace("convert", path, "--interval", "10min")) == planted(), path.name


@pytest.mark.parametrize("rows, flags", [(ENVISION["information above"], []),
                                         (ENVISION["information below"], []),
                                         (KALEIDO, ["--interval", "10min"])])
def test_watch_reads_perkinelmer_s_grids(kinetrace, tmp_path, rows, flags):
    (tmp_path / "live").mkdir()
    kinetrace("infer", write_text(tmp_path / "live/run.txt", rows), *flags, "--out", "expected")
    with Engine(tmp_path, "--out", "out") as engine:
        engine.run("watch", "live", "--once", "--settle", "0.02s", *flags)
        engine.run("mark", "--end")
        engine.wait_for_end()
    assert len(states(tmp_path / "out")) >= 18 and states(tmp_path / "out") == states(tmp_path / "expected")


@pytest.mark.parametrize("order", [(1, 0, 2), (2, 1, 0), (1, 2, 0)])
def test_mars_may_list_the_well_after_other_columns(kinetrace, tmp_path, order):
    table = [["Well", "Group", "Content", *["Raw Data (OD)"] * len(TIMES)], ["", "", "Time [s]", *TIMES]]
    table += [[well, "A", "Sample X1", *(value(well, "OD", t) for t in TIMES)] for well in WELLS]
    rows = [["Test name: growth"], []] + [[row[at] for at in order] + row[3:] for row in table]
    assert readings(kinetrace("convert", write_text(tmp_path / "run.txt", rows))) == {
        (well, "Raw Data (OD)", time): number for (well, _, time), number in planted(["OD"]).items()}


@pytest.mark.parametrize("channel", ["Raw Data (535 A)", "Test name: 3", "Software Version",
                                     "Well positions"])
def test_a_table_of_our_own_is_never_a_vendor_s(kinetrace, tmp_path, channel):
    (tmp_path / "own.csv").write_text(f"series,time,{channel}\nA1,0,1.5\nA1,60,2.5\n")
    listing = kinetrace("convert", "own.csv")
    assert readings(listing) == {("A1", channel, 0): 1.5, ("A1", channel, 60): 2.5}
    (tmp_path / "listing.csv").write_text(listing.stdout)
    assert kinetrace("convert", "listing.csv").stdout == listing.stdout


TABLES = {
    "numbered wells": ("Time,1,2\n0:00:04,1,2\n0:15:00,3,4\n",
                       {("1", "signal", 4): 1, ("2", "signal", 4): 2, ("1", "signal", 900): 3,
                        ("2", "signal", 900): 4}),
    "numbered species": ("time (s),340,380\n0,1,2\n5,3,4\n",
                         {("1", "340", 0): 1, ("1", "380", 0): 2, ("1", "340", 5): 3, ("1", "380", 5): 4}),
    "cells": ("time (s),Cell-1,Cell-2\n0,1,2\n5,3,4\n",
              {("Cell-1", "signal", 0): 1, ("Cell-2", "signal", 0): 2, ("Cell-1", "signal", 5): 3,
               ("Cell-2", "signal", 5): 4}),
    "cells and their average": ("time (s),ROI 1,ROI 2,Average\n0,1,3,2\n",
                                {("ROI 1", "signal", 0): 1, ("ROI 2", "signal", 0): 3}),
    "conditions": ("time (s),Control,EGF\n0,1,2\n", {("Control", "signal", 0): 1, ("EGF", "signal", 0): 2}),
    "a loading control": ("time (s),pERK,Control\n0,1,2\n", {("1", "pERK", 0): 1, ("1", "Control", 0): 2}),
    "wells beside remarks": ("checked,time (s),A1,A2,A3,B1,B2,B3,notes\nyes,0,1,2,3,4,5,6,fine\n",
                             {(well, "signal", 0): at + 1 for at, well in enumerate(WELLS)}),
    "replicates with an input": (
        "series,time (s),rep1,rep2,stim:EGF\na,0,1,2,0\nb,0,3,4,7\n",
        {("a rep1", "signal", 0): 1, ("a rep2", "signal", 0): 2, ("b rep1", "signal", 0): 3,
         ("b rep2", "signal", 0): 4, ("b rep1", "stim:EGF", 0): 7, ("b rep2", "stim:EGF", 0): 7}),
    "animals of groups": ("Time (min),Group,1,2\nm1,lean,1,2\nm2,fat,3,4\n",
                          {("lean m1", "value", 60): 1, ("lean m1", "value", 120): 2,
                           ("fat m2", "value", 60): 3,
                           ("fat m2", "value", 120): 4}),
    "ticks before the names": ("series,checked,protein,0 s,5 s\na,yes,ERK,1,2\na,no,AKT,3,4\n",
                               {("a", "ERK", 0): 1, ("a", "ERK", 5): 2, ("a", "AKT", 0): 3,
                                ("a", "AKT", 5): 4}),
    "ticks before a plate's times": (
        "Software Version,3.1\nProcedure Details\nReader Type:,Synergy\n\nGFP\n\n"
        "checked,Time,A1,A2\nyes,0:00:00,1,2\nno,0:01:00,3,4\n",
        {("A1", "GFP", 0): 1, ("A2", "GFP", 0): 2, ("A1", "GFP", 60): 3, ("A2", "GFP", 60): 4}),
    "scores beside raw files": (
        "peptide,angle,a.mzML.gz,b.raw\nPEPK,0.9,100,200\nTIDEK,0.8,300,400\n",
        {("a.mzML.gz", "PEPK", None): 100, ("b.raw", "PEPK", None): 200, ("a.mzML.gz", "TIDEK", None): 300,
         ("b.raw", "TIDEK", None): 400}),
}


@pytest.mark.parametrize("name", TABLES)
def test_columns_are_taken_for_what_they_are(kinetrace, tmp_path, name):
    text, expected = TABLES[name]
    (tmp_path / "table.csv").write_text(text)
    found = readings(kinetrace("convert", "table.csv"))
    assert {key: number for key, number in found.items() if number != 0} == expected


@pytest.mark.parametrize("dash", ["-", "–", "—"])
def test_a_nivo_s_channel_keeps_its_name_with_any_dash(kinetrace, tmp_path, dash):
    rows = [["MEASUREMENT START DATE", "2024-03-14 10:00:00"], ["1 OPERATION", f"ABS (F) {dash} Kinetics"],
            [],
            ["Well", "Time [s]", *TIMES]] + [[w, "", *(value(w, "OD", t) for t in TIMES)] for w in WELLS]
    found = readings(kinetrace("convert", write_text(tmp_path / "run.txt", rows)))
    assert {channel for _, channel, _ in found} == {"ABS (F) 1"}


REFUSALS = {
    "row for each spectrum": [["Sequence", "Charge", "XCorr", "RT [min]", "Spectrum File", "Abundance: 126"],
                              ["PEPK", 2, 2.5, 30.1, "a.raw", 7.9], ["TIDEK", 3, 1.5, 31.2, "a.raw", 6.3]],
    "isotope label": [["R.FileName", "PG.ProteinGroups", "EG.ModifiedSequence", "FG.LabeledSequence",
                       "FG.Quantity"],
                      ["a", "P1", "_PEPK_", "_PEPK_", 100], ["a", "P1", "_PEPK_", "_PEPK[Lys8]_", 300]],
    "names that are not numbers": [["row ID", "m/z", "a", "b", "c"], [1, 123.1, 5, 6, 7],
                                   [2, 245.1, 8, 9, 10]],
    "--names-are": [["time", "EGF", "Control"], [0, 0.5, 0.6], [5, 0.7, 0.8]],
    "If spaces part": [["time", "exp", 1, "exp", 2], [0, 0.5, 0.6], [5, 0.7, 0.8]],
    "second column of times": [["time", "a", "time", "b"], [0, 0.5, 0, 0.6], [5, 0.7, 8, 0.8]],
    "another table starts": [["time", "a", "b"], [0, 0.5, 0.6], ["time", "c", "d"], [0, 0.7, 0.8]],
    "[table_columns]": [["time", "protein", "raw", "norm"], [0, "ERK", 5, 0.6], [0, "AKT", 7, 0.8]],
    "seem to hold times": [["", "Label", "Mean", "Slice"], [1, "a_t1", 4.5, 1], [2, "a_t2", 5.5, 2]],
    "holds statistics": [["ID", "logFC", "adj.P.Val", "AveExpr"], ["A_S1", 1.5, 0.1, 22.5],
                         ["B_S2", 2, 0.2, 9.5]],
    'none of them is a column "time"': [["sample", "HA", "TBP"], ["a", 1.5, 2.5, "", "percent"],
                                        ["a", 3.5, 4.5, "", "lost"]],
    "--interval": [["Results of Photometric1"], ["", "Plate:1 - Wavelength:340"], ["", "Iteration: 1"],
                   ["", 0.1, 0.2, 0.3], ["", 0.4, 0.5, 0.6]],
    "list of spectra": information(0, "") + [["Well", "MeasA:WavelengthExc", "MeasA:WavelengthEms",
                                              "MeasA:Result"],
                                             ["F01", 480, 500, 3739], ["F01", 480, 501, 4125]],
    "no later date": (information(0, "OD") + results("OD", 0)) * 2,
    "one decimal mark": [["Metric: Confluence"], [], ["Time Stamp:", "4/3/2024 11:00", "Elapsed:", "0,5",
                                                      "hours"],
                         *matrix("OD", 0)],
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_its_cause(kinetrace, tmp_path, cause):
    assert cause in kinetrace("convert", write_text(tmp_path / "file.txt", REFUSALS[cause]), status=2).stderr


RUNS = ["a", "b", "c"]
FORMS = [("AS[79.9663]TMK", "AS(0.9)T(0.1)MK"), ("AST[79.9663]MK", "AS(0.5)T(0.5)MK")]
FRAGPIPE = {
    "msstats": [["ProteinName", "PeptideSequence", "Protein.Start", "PrecursorCharge", "Run", "Intensity",
                 "STY:79.9663"]]
    + [["P00533", form, 11, 2, run, 1000 + 100 * at, odds]
       for at, run in enumerate(RUNS) for form, odds in FORMS],
    "ions": [["Modified Sequence", "Start", "Charge", "Protein", "Protein ID", "Gene",
              *(f"{run} {measure}" for measure in ("Intensity", "Localization") for run in RUNS)]]
    + [[form, 11, 2, "P00533", "P00533", "", 1000, 1100, 1200,
        *[f"M:15.9949@ASTM(1)K;STY:79.9663@{odds};"] * 3]
       for form, odds in FORMS],
}


@pytest.mark.parametrize("name", FRAGPIPE)
def test_fragpipe_s_sites_are_placed_and_filtered_with_its_own_sheet(kinetrace, tmp_path, name):
    sheet = [["file", "sample", "condition", "time (min)"]]
    sheet += [[f"E:\\raw\\file{at}.d", run, "EGF", 5 * at] for at, run in enumerate(RUNS)]
    kinetrace("infer", write_text(tmp_path / "report.tsv", FRAGPIPE[name]), "--samples",
              write_text(tmp_path / "sheet.tsv", sheet), "--no-refine", "--out", "out")
    assert set(pandas.read_csv(tmp_path / "out/states.csv").species) == {"P00533_S12"}


def test_a_word_that_only_some_wells_have_is_noted(kinetrace, tmp_path):
    (tmp_path / "layout.csv").write_text(
        "well,ligand,blocker,inhibition,HGF_nM\nA1,EGF,,,10\nA2,EGF,U0126,,\nA3,EGF,,LY,10\n")
    kinetrace("infer", write_text(tmp_path / "run.txt", ENVISION["no titles"]), "--layout", "layout.csv",
              "--no-refine", "--out", "out")
    notes = " ".join(json.loads((tmp_path / "out/summary.json").read_text())["notes"])
    assert '"HGF_nM" was taken as the dose of stim:HGF' in notes
    assert '"blocker" only labels samples' in notes
    assert '"inhibition" was taken to name inputs, as inhibit:NAME' in notes
