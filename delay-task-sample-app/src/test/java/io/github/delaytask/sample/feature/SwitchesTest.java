package io.github.delaytask.sample.feature;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.delaytask.DelayTask;
import io.github.delaytask.DelayTaskQueue;
import io.github.delaytask.sample.SampleCase;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

class SwitchesTest extends SampleCase {

    @Test
    void switchTakesEffectThirtyMinutesAfterTheLastClick() {
        click(true);
        tester.advance(ofMinutes(20));
        click(true);

        tester.advance(ofMinutes(25));
        assertThat(effective()).isFalse();
        tester.advance(ofMinutes(5));
        assertThat(effective()).isTrue();
    }

    @Test
    void lastOfManyRacingClicksWins(@Autowired DelayTaskQueue<Switches.Click> clicks) {
        JsonNode last = Collections.max(
                race(50, n -> click(n % 2 == 0)),
                Comparator.comparingLong(click -> click.get("version").asLong()));

        assertThat(tester.pending(clicks))
                .extracting(DelayTask::payload)
                .containsExactly(new Switches.Click(user, last.get("version").asLong()));
        tester.advance(ofMinutes(30));
        assertThat(effective()).isEqualTo(last.get("wanted").asBoolean());
    }

    @Test
    void clickCountsAfterTheDatabaseWasEmptied(@Autowired JdbcClient db) {
        click(false);
        click(false);
        tester.advance(ofMinutes(1));
        db.sql("delete from feature_switch").update();

        click(true);
        tester.advance(ofMinutes(30));

        assertThat(effective()).isTrue();
    }

    @Test
    void jobServesUsersOnlyWhileTheirSwitchIsInEffect() {
        Instant hour = tester.clock().instant().truncatedTo(ChronoUnit.HOURS).plus(ofHours(1));
        tester.advanceTo(hour.plus(ofMinutes(1)));
        click(true);
        tester.advance(ofMinutes(30));
        assertThat(messages()).isEmpty();

        click(false);
        tester.advance(ofHours(1));

        assertThat(messages()).hasSize(6).startsWith("Your digest of " + hour.plus(ofMinutes(35)));
    }

    private JsonNode click(boolean on) {
        return json("PUT", "/switches/" + user + "?on=" + on);
    }

    private boolean effective() {
        return json("GET", "/switches/" + user).get("effective").asBoolean();
    }
}
