package io.github.delaytask.sample.water;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.delaytask.DelayTaskQueue;
import io.github.delaytask.sample.SampleCase;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class WaterRemindersTest extends SampleCase {

    @Test
    void memberIsRemindedDailyAtNineInTheirZoneUntilTheyLeave(@Autowired DelayTaskQueue<WaterReminders.Member> daily) {
        json("PUT", "/water/" + user + "?zone=Asia/Shanghai");
        json("PUT", "/water/" + user + "?zone=Asia/Shanghai");
        Instant first = tester.pending(daily).get(0).dueAt();
        assertThat(LocalTime.ofInstant(first, ZoneId.of("Asia/Shanghai"))).isEqualTo(LocalTime.of(9, 0));

        tester.advanceTo(first.plus(ofDays(1)));
        assertThat(messages()).hasSize(2).containsOnly("Start the day with a glass of water");

        json("DELETE", "/water/" + user);
        assertThat(tester.pending(daily)).isEmpty();
    }

    @Test
    void drinkPushesTheReminderBack() {
        json("POST", "/water/" + user + "/drinks");
        tester.advance(ofMinutes(90));
        json("POST", "/water/" + user + "/drinks");

        tester.advance(ofMinutes(90));
        assertThat(messages()).isEmpty();
        tester.advance(ofMinutes(30));
        assertThat(messages()).containsExactly("Time for another glass");
    }

    @Test
    void unknownZoneIsRefused() {
        assertThat(send("PUT", "/water/" + user + "?zone=Mars").statusCode()).isEqualTo(400);
    }
}
