package io.github.delaytask.coordination;

import java.time.Duration;
import org.springframework.util.Assert;

/** Names the keys of locks and counters. All that belongs to one name shares a hash tag. */
public record Keys(String namespace) {

    private static final Duration LONGEST_EXPIRY = Duration.ofDays(36_500);

    String lock(String name) {
        return key("lock", name);
    }

    String onceDone(String name) {
        return key("once", name);
    }

    String onceRunning(String name) {
        return onceDone(name) + ":running";
    }

    String counter(String name) {
        return key("counter", name);
    }

    /** Returns a key's lifetime in milliseconds. */
    static long expiry(String argument, Duration duration) {
        Assert.isTrue(
                duration.compareTo(Duration.ofMillis(1)) >= 0 && duration.compareTo(LONGEST_EXPIRY) <= 0,
                () -> argument + " must be between 1 ms and 100 years, but is " + duration);
        return duration.toMillis();
    }

    private String key(String kind, String name) {
        Assert.hasText(name, "The name of a lock or counter must not be blank");
        // A brace in the name would cut the hash tag short.
        String tag = name.replace("%", "%25").replace("{", "%7B").replace("}", "%7D");
        return namespace + ":" + kind + ":{" + tag + "}";
    }
}
