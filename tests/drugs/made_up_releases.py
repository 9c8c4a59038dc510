"""Made-up GI50 files. No value here was measured."""

CURRENT = (
    "RELEASE_DATE,EXPID,PREFIX,NSC,CONCENTRATION_UNIT,LOG_HI_CONCENTRATION,PANEL_NUMBER,"
    "CELL_NUMBER,PANEL_NAME,CELL_NAME,PANEL_CODE,COUNT,AVERAGE,STDDEV"
)
LEGACY = "NSC,CONCUNIT,LCONC,PANEL,CELL,PANELNBR,CELLNBR,NLOGGI50,INDN,TOTN,STDDEV"
METHOTREXATE, CISPLATIN = 740, 119875


def spread(span, lines=12, top=-4.5):
    """Evenly spaced log10 GI50 values, all distinct."""
    return [round(top - span * i / (lines - 1), 4) for i in range(lines)]


def experiment(values, nsc=METHOTREXATE, dose=-4, unit="M", expid="0807NS58", count=1):
    return [
        f"20210223,{expid},S,{nsc},{unit},{dose},1,{i},Colon Cancer,LINE-{i},COL,{count},{value},0"
        for i, value in enumerate(values)
    ]


def write(folder, *experiments, name="GI50.csv", header=CURRENT):
    path = folder / name
    path.write_text("\n".join([header, *(row for rows in experiments for row in rows)]) + "\n")
    return path


def filler(compounds=30):
    """Enough rows for the file to be streamed."""
    return [row for nsc in range(compounds) for row in experiment(spread(2), nsc=900_000 + nsc)]


def matrix(folder, rows, name="matrix.tsv", first="drug"):
    width = max(map(len, rows.values()))
    lines = [[first, *(f"LINE-{i}" for i in range(width))], *([k, *v] for k, v in rows.items())]
    path = folder / name
    path.write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))
    return path
