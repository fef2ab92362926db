package io.github.delaytask.testing;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits that end quickly on an idle machine and still pass on a loaded one. */
public final class Patience {

    private Patience() {}

    /** Starts a wait for the thing described. */
    public static ConditionFactory awaiting(String what) {
        return Awaitility.await(what)
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(60));
    }
}
