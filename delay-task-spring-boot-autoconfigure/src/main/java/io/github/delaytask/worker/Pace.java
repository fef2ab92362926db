package io.github.delaytask.worker;

import java.util.concurrent.TimeUnit;

/** Judges from a listener's recent calls how many more can be claimed and still start soon. */
final class Pace {

    private static final long SOON = TimeUnit.MILLISECONDS.toNanos(20);

    private final int concurrency;
    private final int maxAhead;
    private long averageNanos;
    private int ahead;

    Pace(int concurrency, int maxAhead) {
        this.concurrency = concurrency;
        this.maxAhead = maxAhead;
    }

    void record(long nanos) {
        averageNanos = Math.max(1, averageNanos == 0 ? nanos : averageNanos + (nanos - averageNanos) / 16);
        ahead = (int) Math.min(maxAhead, concurrency * (SOON / averageNanos));
    }

    /** Stops claiming ahead until a call has ended again. */
    void forget() {
        averageNanos = 0;
        ahead = 0;
    }

    /** Returns the calls to claim beyond the free slots. */
    int ahead() {
        return ahead;
    }
}
