package io.github.delaytask.faults;

import io.github.delaytask.TaskRequest;
import java.time.Duration;

/**
 * The suite's payload.
 *
 * @param notBefore the true time before which a start is early
 * @param millis how long the listener takes, or {@link #LETHAL}
 */
record Work(long notBefore, long millis) {

    /** Halts the listener's process. */
    static final long LETHAL = -1;

    static TaskRequest<Work> task(String id, Duration delay, long millis) {
        return TaskRequest.of(new Work(System.currentTimeMillis() + delay.toMillis(), millis))
                .id(id)
                .in(delay);
    }
}
