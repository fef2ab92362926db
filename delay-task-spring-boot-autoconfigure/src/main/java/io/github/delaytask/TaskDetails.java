package io.github.delaytask;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A task as {@link DelayTaskAdmin} sees it, without its payload's class.
 *
 * @param key names a dead letter, since one id can have several; for any other task, its id
 * @param task the task, with the stored text as its payload; a dead letter's attempt is its last one
 * @param expiresAt when it expires, if it does
 * @param recurrence how it repeats, in words, if it does
 * @param lastRunAt when the previous tick of a recurring task started, if there was one
 * @param failure why it is a dead letter, if it is one
 */
public record TaskDetails(
        String key,
        DelayTask<String> task,
        @Nullable Instant expiresAt,
        @Nullable String recurrence,
        @Nullable Instant lastRunAt,
        @Nullable Failure failure) {

    /**
     * The end of a dead letter's last attempt.
     *
     * @param at when it became a dead letter
     * @param error the error's message, followed by its stack trace if it has one
     */
    public record Failure(Instant at, String error) {}
}
