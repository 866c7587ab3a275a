"""The default comparison on small tables, whole process."""

from tables import patients
from timing import SCRATCH, workbench_seconds


def main() -> None:
    for rows in (300, 800):
        patients(rows).to_csv(SCRATCH / "table.csv", index=False)
        print(rows, workbench_seconds("compare", SCRATCH / "table.csv", "--repeats", 1, tries=2))


if __name__ == "__main__":
    main()
