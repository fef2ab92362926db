package io.github.delaytask;

import java.time.Duration;

/**
 * A queue's counts, across all processes.
 *
 * @param pending tasks that wait, the due ones included; the successor of a running task counts once that has ended
 * @param due pending tasks whose time has come
 * @param running tasks that a consumer has claimed
 * @param dead dead letters
 * @param paused whether claiming is paused
 * @param oldestDueAge how long the oldest due task has been due; zero if none is
 * @param succeeded attempts that succeeded since the queue was created
 * @param failed attempts that failed since the queue was created
 * @param expired tasks dropped at their expiry since the queue was created
 */
public record QueueStats(
        long pending,
        long due,
        long running,
        long dead,
        boolean paused,
        Duration oldestDueAge,
        long succeeded,
        long failed,
        long expired) {}
