from job.conftest import job

__all__ = ["job"]
