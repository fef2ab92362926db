package io.github.delaytask.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A script's reply, or a list within it.
 *
 * @param syncedReplicas how many replicas had the script's writes when the call returned, or {@link #REDIRECTED}
 */
record Reply(List<?> values, int syncedReplicas) {

    /** The replicas were counted on another master, or before the script ran. */
    static final int REDIRECTED = -1;

    int size() {
        return values.size();
    }

    long number(int index) {
        return (Long) values.get(index);
    }

    byte @Nullable [] optionalBytes(int index) {
        return (byte[]) values.get(index);
    }

    /** Returns no bytes for a nil. */
    byte[] bytes(int index) {
        byte[] bytes = optionalBytes(index);
        return bytes == null ? new byte[0] : bytes;
    }

    String text(int index) {
        return new String(bytes(index), UTF_8);
    }

    /** Returns an empty list for one that the script left out. */
    Reply list(int index) {
        return new Reply(index < values.size() && values.get(index) instanceof List<?> list ? list : List.of(), 0);
    }
}
