package io.github.delaytask.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/** A script's arguments, as the bytes that Redisson's codec wants. */
final class Arguments {

    private final List<byte[]> values = new ArrayList<>();

    Arguments add(byte[] value) {
        values.add(value);
        return this;
    }

    Arguments add(String value) {
        return add(value.getBytes(UTF_8));
    }

    Arguments add(long value) {
        return add(Long.toString(value));
    }

    Arguments add(boolean value) {
        return add(value ? "1" : "0");
    }

    Object[] after(long first) {
        Object[] all = new Object[values.size() + 1];
        all[0] = Long.toString(first).getBytes(UTF_8);
        for (int i = 1; i < all.length; i++) {
            all[i] = values.get(i - 1);
        }
        return all;
    }
}
