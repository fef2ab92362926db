package io.github.delaytask.faults;

import static io.github.delaytask.testing.Patience.awaiting;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Without wake-up messages, polling finds the tasks. */
@ExtendWith(OutputCaptureExtension.class)
class WakeupFaultTest extends FaultCase {

    /** For the round trips and the listener's start. */
    private static final long SLACK_MILLIS = 1000;

    @Test
    @Tag(LONG)
    void lostMessagesDelayATaskByOnePollAtMost() {
        redis("--rename-command", "PUBLISH", "");
        assertLateByAtMost(8000, app());
    }

    @Test
    void userWithoutChannelsOrDangerousCommandsPollsEverySecond(CapturedOutput output) {
        redis().command("ACL SETUSER app on >secret ~delay:* resetchannels +@all -@dangerous".split(" "));
        assertLateByAtMost(1000, app("redisson.username=app", "redisson.password=secret"));
        awaiting("the warning").until(() -> output.toString().contains("Cannot subscribe to channel 'delay:wake'"));
        assertThat(output.toString()).doesNotContain("\tat ");
    }

    private void assertLateByAtMost(long pollMillis, Running app) {
        // Each round starts just after an exchange, which is the worst moment.
        for (int round = 0; round < 3; round++) {
            ledger.schedule(app.queue(), "round" + round + "-", 5, NOW);
            ledger.settle(app.admin()).assertExactlyOnce();
        }
        assertThat(ledger.starts(start -> start.at() > start.notBefore() + pollMillis + SLACK_MILLIS))
                .as("late")
                .isEmpty();
    }
}
