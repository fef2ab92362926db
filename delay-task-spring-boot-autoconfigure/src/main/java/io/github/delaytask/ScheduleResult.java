package io.github.delaytask;

/**
 * What became of a {@link TaskRequest}.
 *
 * @param id the task's id, as given or generated
 * @param outcome what the request changed
 */
public record ScheduleResult(String id, Outcome outcome) {

    /** What a request changed. */
    public enum Outcome {
        /** No task with this id was pending. If one is running, the new task follows it. */
        CREATED,
        /** The request took the place of a pending task. */
        REPLACED,
        /** The existing task stays: the request was {@code ifAbsent}, or repeated a recurring task exactly. */
        KEPT,
        /** Refused: its version is not higher than the highest seen. */
        STALE,
        /** The request takes effect when the current transaction commits. */
        DEFERRED
    }
}
