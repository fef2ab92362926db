package io.github.delaytask.store;

import org.jspecify.annotations.Nullable;

/**
 * How a claim ends.
 *
 * @param outcome what happened
 * @param nextDue when the task is due again, in the form of {@link Times}; empty if it is over
 * @param state what its record says from then on; null if that stays as it is
 * @param letter the dead letter that it leaves, if any
 */
public record Ending(
        Outcome outcome,
        String nextDue,
        @Nullable State state,
        @Nullable Letter letter) {

    public static final Ending SUCCEEDED = new Ending(Outcome.SUCCEEDED, "", null, null);
    public static final Ending EXPIRED = new Ending(Outcome.EXPIRED, "", null, null);

    /** What happened to a claimed task. */
    public enum Outcome {
        SUCCEEDED,
        /** The attempt failed, and another follows. */
        RETRIED,
        DEAD,
        EXPIRED,
        /** A missed tick was left out. */
        SKIPPED,
        /** It went back without an attempt. */
        RETURNED
    }

    /** The fields of a record that attempts change. */
    public record State(int failures, Tick tick) {}

    /** A dead letter. Without a state, its record is kept byte for byte. */
    public record Letter(String id, @Nullable State state, String error) {}

    /** Gives a task back, to be claimed again from its own due time on. */
    public static Ending returned(Claim claim) {
        TaskRecord record = claim.record();
        return returned(record == null ? Times.NOW : Long.toString(record.due()));
    }

    public static Ending returned(String nextDue) {
        return new Ending(Outcome.RETURNED, nextDue, null, null);
    }

    boolean leavesNothing() {
        return nextDue.isEmpty() && letter == null;
    }

    /** Returns about how many bytes Redis has to move for it, with a fixed part for the commands. */
    int weight(Claim claim) {
        if (leavesNothing()) {
            return claim.size / 16;
        }
        return 2000 + (state == null ? 0 : claim.size) + (letter == null ? 0 : claim.size + letter.error.length());
    }

    void addTo(Arguments arguments) {
        arguments.add(nextDue).add(text(state));
        if (letter == null) {
            arguments.add("").add("").add("");
        } else {
            arguments.add(letter.id).add(text(letter.state)).add(letter.error);
        }
    }

    private static String text(@Nullable State state) {
        return state == null ? "" : state.failures + "|" + state.tick.text();
    }
}
