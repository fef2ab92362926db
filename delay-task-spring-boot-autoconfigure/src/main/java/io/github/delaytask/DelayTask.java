package io.github.delaytask;

import java.time.Instant;
import java.util.Map;

/**
 * A task as a listener or {@link DelayTaskQueue#find} sees it.
 *
 * @param id the id within its queue
 * @param queue the queue's name
 * @param payload the decoded payload
 * @param dueAt when this attempt falls due; for a recurring task, the instant of its tick
 * @param attempt the number of the running or next attempt, from 1
 * @param headers the headers given when it was scheduled
 * @param state where the task stands
 * @param <T> the payload type
 */
public record DelayTask<T>(
        String id, String queue, T payload, Instant dueAt, int attempt, Map<String, String> headers, State state) {

    /** Where a task stands. */
    public enum State {
        /** Waiting for its time, or due and waiting for a consumer. */
        PENDING,
        /** Claimed by a consumer. */
        RUNNING,
        /** Failed for good, and kept until it is replayed or deleted. */
        DEAD
    }
}
