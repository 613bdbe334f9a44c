"""What every task has in common."""

from functools import partial
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, State

from sentcast.errors import is_transient

RETRY_SECONDS = [5.0, 20.0, 60.0]


def _should_retry(task: Any, task_run: Any, state: State) -> bool:
    return isinstance(state.data, BaseException) and is_transient(state.data)


# The store's manifests are the cache. Prefect's own would not notice a deleted output.
store_task = partial(
    task,
    cache_policy=NO_CACHE,
    persist_result=False,
    retries=len(RETRY_SECONDS),
    retry_delay_seconds=RETRY_SECONDS,
    retry_condition_fn=_should_retry,
)


def cached(result: Any) -> State:
    """Ends a task as Cached on the dashboard."""
    return Completed(name="Cached", data=result)
