package io.github.delaytask.test;

import java.time.Clock;
import java.time.Duration;
import java.time.InstantSource;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** How far a test has moved time. Makes the application's {@link Clock} beans follow. */
final class TimeShift implements BeanPostProcessor {

    private volatile Duration amount = Duration.ZERO;

    Duration get() {
        return amount;
    }

    void set(Duration amount) {
        this.amount = amount;
    }

    Clock apply(Clock clock) {
        InstantSource shifted = () -> clock.instant().plus(amount);
        return shifted.withZone(clock.getZone());
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        // A clock of the application's own class may be injected as that class, so it has to stay.
        return bean instanceof Clock clock && clock.getClass().getModule().equals(Clock.class.getModule())
                ? apply(clock)
                : bean;
    }
}
