package io.github.delaytask.sample.scheduler;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.delaytask.sample.SampleCase;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.scheduling.config.ScheduledTaskHolder;

class ReportsTest extends SampleCase {

    @Test
    void quartzTickThatFiresSeveralTimesWritesOneReport(@Autowired Scheduler quartz, @Autowired JobDetail job)
            throws SchedulerException {
        Instant tick = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusMillis(1);
        List<Trigger> instances = Stream.<Trigger>generate(() -> TriggerBuilder.newTrigger()
                        .forJob(job)
                        .startAt(tick)
                        .withSchedule(
                                SimpleScheduleBuilder.simpleSchedule().withMisfireHandlingInstructionIgnoreMisfires())
                        .build())
                .limit(3)
                .toList();

        for (Trigger trigger : instances) {
            quartz.scheduleJob(trigger);
        }
        // Quartz removes a trigger once its job has ended, which leaves the sample's own.
        await().atMost(ofMinutes(1))
                .until(() -> quartz.getTriggersOfJob(job.getKey()).size() == 1);

        assertThat(reports("quartz", tick)).isOne();
    }

    @Test
    void scheduledTickThatFiresSeveralTimesWritesOneReport(@Autowired ScheduledTaskHolder scheduler) {
        Runnable job = scheduler.getScheduledTasks().iterator().next().getTask().getRunnable();
        Instant tick = tester.clock().instant().truncatedTo(ChronoUnit.MINUTES).plus(ofMinutes(10));

        tester.advanceTo(tick.minusSeconds(20));
        race(3, n -> {
            job.run();
            return n;
        });
        tester.advance(ofSeconds(20));
        job.run();

        assertThat(reports("scheduled", tick)).isOne();
    }

    private long reports(String job, Instant tick) {
        return json("GET", "/reports")
                .valueStream()
                .filter(report -> report.get("job").asString().equals(job))
                .filter(report -> Instant.parse(report.get("tick").asString()).equals(tick))
                .count();
    }
}
