package io.github.delaytask.benchmarks;

/** About 100 bytes of JSON. {@code due} is in epoch milliseconds. */
record Payload(long id, long due, String note) {

    static final String NOTE = "close the order if nobody has paid for it, then restock it";

    Payload(long id, long due) {
        this(id, due, NOTE);
    }
}
