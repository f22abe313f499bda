"""Files as they come: untidy genes, annotation tables, workbooks and .h5ad."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from test_files import CELLS, GCT, GENES, SHEET, STATES, VALUES, assert_clean, beside, read

import romgl_mini as rm

__all__ = ["read"]
LIMMA = beside(beside(GENES, ["logFC", 1, "NA", 2], 5), ["adj.P.Val", 0.1, "NA", 1], 6)


@pytest.mark.parametrize(
    "expression, said",
    [
        (GENES.replace("1.5,2,3,4", "1,2,3,6") + "CD4,2,2,3,2\n", "Averaged the repeats of 'CD4'"),
        (GENES + ",1,2,3,4\n---,4,3,2,1\nNA,1,1,1,2\nNA,2,1,1,1\n", "Dropped 4 rows"),
        (GENES + "FOS,1,NA,3,\n", "missing: 'FOS'"),
        (beside(CELLS, ["FOS", 1, "-inf", 2, 3], 2), "missing: 'FOS'"),
        (GENES + "Total,1,2,3,4\nN_unmapped,1,2,3,4\n__no_feature,4,3,2,1\n", "'N_unmapped'"),
        (GENES + "batch,x,x,y,y\nAGE,30,41,52,22\n", "not values: 'batch', 'AGE'"),
        (
            beside(beside(CELLS, ["nCount_RNA", *"1234"], 4), ["percent.mt", *"1234"], 5),
            "'percent.mt'",
        ),
        (beside(GENES, ["logFC", 1.5, 2, 3]), "not values: 'logFC'"),
        (beside(LIMMA, ["t", 3, 2, 1], 7), "'logFC', 'adj.P.Val', 't'"),
    ],
)
def test_what_is_not_one_gene_is_mended_and_reported(read, expression, said):
    study = read(expression)
    assert_clean(study)
    assert said in " ".join(study.history)


def test_repeated_counts_are_summed(read):
    study = read("gene,a,b,c,d\nX,1,2,3,4\nY,0,1,0,1\nX,10,20,30,41\n")
    assert study.expression["X"].tolist() == [11, 22, 33, 45]


def test_a_row_of_batches_is_kept_for_prepare(read):
    assert read(GENES + "Batch,x,x,y,y\n").sample_info["Batch"].tolist() == list("xxyy")


def test_dates_are_flagged_and_never_combined(read):
    with pytest.warns(rm.DataWarning, match="'44446'.*dates"):
        read(GENES.replace("SEPT7", "44446"))
    with pytest.raises(ValueError, match="'1-Mar'.*dates"):
        read(GENES + "1-Mar,1,2,3,4\n1-Mar,4,3,2,2\n")


@pytest.mark.parametrize(
    "heading, cell", [("Gene Symbol", "{}"), ("gene_assignment", "NM_1 // {} // a title")]
)
def test_an_annotation_maps_probes_to_genes(read, tmp_path, heading, cell):
    probes = "ID,a,b,c,d\np1,1,2,3,6\np2,5,6.25,7,8\np3,9,10,-11,1200.5\np4,2,2,3,2\n"
    probes += "p5,1,2,3,4\np6,1,1,2,3\np7,4,2,1,0\n"
    genes = [["CD4"], ["SEPT7", "SEPT7"], ["LYZ"], ["CD4"], ["CD4", "LYZ"], []]
    cells = [" /// ".join(map(cell.format, some)) for some in genes]
    table = pd.DataFrame({"ID": [f"p{i}" for i in range(1, 7)], "Title": "x", heading: cells})
    table.to_csv(tmp_path / "GPL.txt", sep="\t", index=False)
    assert_clean(read(probes, annotation=tmp_path / "GPL.txt"))
    with pytest.raises(ValueError, match="none of the probes"):
        read(
            GENES.replace("CD4", "x1").replace("LYZ", "x2").replace("SEPT7", "x3"),
            annotation=tmp_path / "GPL.txt",
        )


def test_samples_with_no_state(read):
    gct = "#1.3\n3\t4\t0\t1\n" + GENES.replace("\n", "\ntype,B,B,B,-666\n", 1).replace(",", "\t")
    for files in (gct, None), (GENES, SHEET.replace("d,T", "d,nan")):
        with pytest.raises(ValueError, match="'d' have no state.*--drop-unlabelled"):
            read(*files)
        assert list(read(*files, drop_unlabelled=True).states.index) == list("abc")


def test_cls_labels_are_matched_by_name_whatever_their_case(read):
    assert_clean(
        read(GCT, "4 2 1\n# ALL AML\naml aml all all\n", sheet_name="s.cls"),
        ["AML", "AML", "ALL", "ALL"],
    )


def test_a_square_table_is_turned_by_its_heading(read):
    square, cls = beside(CELLS, ["FOS", 4, 3, 2.5, 1], 4), "4 2 1\n# B T\n0 0 1 1\n"
    assert list(read(square, cls, sheet_name="s.cls").states.index) == list("abcd")
    assert list(read(square.replace("sample", "gene"), cls, sheet_name="s.cls").expression) == list(
        "abcd"
    )
    assert (
        "genes are rows" in read(square.replace("sample", "id"), cls, sheet_name="s.cls").history[0]
    )


def test_a_lineage_may_list_two_children(read):
    graph = read(GENES, SHEET, "parent,child1,child2\nstem,B cell,T\nT,x,\n").lineage
    assert set(graph.edges) == {("stem", "B cell"), ("stem", "T"), ("T", "x")}


def test_workbooks(tmp_path):
    table = pd.DataFrame(VALUES, list("abcd"), ["CD4", "SEPT7", "LYZ"])
    sheet = pd.DataFrame({"sample": list("abcd"), "state": STATES})
    table.assign(state=STATES).to_excel(tmp_path / "one.xlsx")
    assert_clean(rm.read_study(tmp_path / "one.xlsx"))
    with pd.ExcelWriter(tmp_path / "two.xlsx") as workbook:
        table.T.to_excel(workbook, sheet_name="values", startrow=2)
        sheet.to_excel(workbook, sheet_name="my samples", index=False)
    assert_clean(rm.read_study(tmp_path / "two.xlsx#values", tmp_path / "two.xlsx#my samples"))
    with pytest.raises(ValueError, match="'values', 'my samples'.*two.xlsx#values"):
        rm.read_study(tmp_path / "two.xlsx")


@pytest.fixture
def cells():
    """As scanpy leaves them: X is scaled, and `raw` has more genes."""
    obs = pd.DataFrame({"cell_type": pd.Categorical(STATES)}, list("abcd"))
    var = pd.DataFrame(index=["CD4", "SEPT7", "LYZ"])
    whole = anndata.AnnData(sparse.csr_matrix(VALUES), obs, var)
    scaled = anndata.AnnData(np.array([[-1.0, 1], [1, 0], [0, -1], [0, 0]]), obs, var[:2])
    scaled.raw, scaled.layers["counts"] = whole, sparse.csc_matrix(np.arange(8).reshape(4, 2))
    return scaled


def test_h5ad_gives_the_unscaled_values_unless_a_layer_is_named(cells, tmp_path):
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    assert_clean(rm.read_study(path))
    assert_clean(rm.Study(cells, "cell_type"))
    assert_clean(rm.Study(cells.raw, "cell_type"))
    assert_clean(rm.Study(backed := anndata.read_h5ad(path, backed="r"), "cell_type"))
    assert rm.Study(backed, "cell_type", layer="X").expression["CD4"].tolist() == [-1, 1, 0, 0]
    backed.file.close()
    assert rm.read_study(path, layer="counts").expression["SEPT7"].tolist() == [1, 3, 5, 7]
    with pytest.raises(ValueError, match="'X', 'raw', 'counts'"):
        rm.read_study(path, layer="spliced")
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(ValueError, match="not an .h5ad file, or is cut short"):
        rm.read_study(path)
