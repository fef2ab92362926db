package io.github.delaytask.store;

import java.time.Duration;
import java.time.Instant;

/** Turns users' times into the scripts' form: epoch milliseconds, or {@code +} and a delay. Both round up. */
public final class Times {

    /** Lua keeps 14 digits, so times need a bound. This one also catches a confusion of units. */
    public static final Duration MAX_DELAY = Duration.ofDays(36_525);

    public static final String NOW = "+0";

    private Times() {}

    public static String after(Duration delay) {
        return "+" + millis(delay);
    }

    public static String at(Instant instant) {
        return Long.toString(millis(instant));
    }

    public static long millis(Duration delay) {
        if (delay.compareTo(MAX_DELAY) > 0) {
            throw new IllegalArgumentException("A delay may be at most 100 years, but is " + delay.toDays() + " days");
        }
        return delay.isNegative() ? 0 : delay.plusNanos(999_999).toMillis();
    }

    public static long millis(Instant instant) {
        if (instant.getEpochSecond() > System.currentTimeMillis() / 1000 + MAX_DELAY.toSeconds()) {
            throw new IllegalArgumentException("A time may be at most 100 years ahead, but is " + instant);
        }
        return instant.getEpochSecond() < 0 ? 0 : instant.plusNanos(999_999).toEpochMilli();
    }
}
