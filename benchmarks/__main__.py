"""Every table of docs/benchmarks.md, in order: python -m benchmarks"""

from benchmarks import commands, fitting, grading, marking, methods

PARTS = {
    "Grading": grading,
    "Marking": marking,
    "Commands": commands,
    "Fitting": fitting,
    "Methods": methods,
}
for heading, part in PARTS.items():
    print(f"\n## {heading}\n", flush=True)
    part.main()
