package io.github.delaytask.sample.scheduler;

import io.github.delaytask.DistributedLocks;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

@Component
@EnableScheduling
class ScheduledReport {

    private final DistributedLocks locks;
    private final Reports reports;
    private final Clock clock;

    ScheduledReport(DistributedLocks locks, Reports reports, Clock clock) {
        this.locks = locks;
        this.reports = reports;
        this.clock = clock;
    }

    /** Spring does not say which tick this is, so the nearest minute names it. A daily job would use the date. */
    @Scheduled(cron = "${sample.report.cron}")
    void run() {
        Instant tick = clock.instant().plusSeconds(30).truncatedTo(ChronoUnit.MINUTES);
        locks.runOnce("scheduled-report:" + tick, Duration.ofHours(1), () -> reports.write("scheduled", tick));
    }
}
