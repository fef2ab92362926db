package io.github.delaytask.sample.scheduler;

import io.github.delaytask.DistributedLocks;
import java.time.Duration;
import java.time.Instant;
import org.quartz.CronScheduleBuilder;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A job on Quartz's in-memory store, which knows nothing of other instances. */
public class QuartzReport implements Job {

    private final DistributedLocks locks;
    private final Reports reports;

    QuartzReport(DistributedLocks locks, Reports reports) {
        this.locks = locks;
        this.reports = reports;
    }

    /** The planned time is the same on every instance, however their clocks differ. */
    @Override
    public void execute(JobExecutionContext context) {
        Instant tick = context.getScheduledFireTime().toInstant();
        locks.runOnce("quartz-report:" + tick, Duration.ofHours(1), () -> reports.write("quartz", tick));
    }

    @Configuration(proxyBeanMethods = false)
    static class Schedule {

        @Bean
        JobDetail reportJob() {
            return JobBuilder.newJob(QuartzReport.class)
                    .withIdentity("report")
                    .storeDurably()
                    .build();
        }

        @Bean
        Trigger reportTrigger(JobDetail reportJob, @Value("${sample.report.quartz-cron}") String cron) {
            return TriggerBuilder.newTrigger()
                    .forJob(reportJob)
                    // A misfire that Quartz made up for would have a time of its own on each instance.
                    .withSchedule(CronScheduleBuilder.cronSchedule(cron).withMisfireHandlingInstructionDoNothing())
                    .build();
        }
    }
}
