"""`workbench show`."""

from workbench.cli.arguments import Jobs
from workbench.cli.outputs import OutputOptions
from workbench.cli.run import Data, StudyFile, Test


def show(study: StudyFile, outputs: OutputOptions, data: Data = None, test: Test = None, jobs: Jobs = None) -> None:
    """Print or export a saved study without refitting. Some views need --data."""
    from workbench.api.studies import open_study

    outputs.check(study, data, test)
    outputs.deliver(open_study(study, data, test), jobs, new=False)
