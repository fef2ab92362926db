package io.github.delaytask.benchmarks;

import io.github.delaytask.testing.RedisProcess;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The workloads that every contender runs in turn, on one Redis. */
final class SideBySide {

    private static final int TASKS = 100_000;
    private static final int BACKLOG = 200_000;
    private static final int SPREAD_MILLIS = 100;
    /** A peer that has not drained by then is rated on what it has. */
    private static final int DRAIN_MILLIS = 10_000;

    private final RedisProcess redis;
    private final Gauges gauges;
    private final Report report;
    private final Map<String, Supplier<Contender>> contenders = new LinkedHashMap<>();

    SideBySide(RedisProcess redis, Report report, Map<String, Supplier<Contender>> peers) {
        this.redis = redis;
        this.gauges = new Gauges(redis);
        this.report = report;
        contenders.put(Report.OURS, () -> new DelayTasks(redis, Application.Kind.SINGLE));
        contenders.putAll(peers);
    }

    Map<String, Runnable> workloads() {
        List<Integer> shuffled =
                new ArrayList<>(IntStream.range(0, TASKS).boxed().toList());
        Collections.shuffle(shuffled, new Random(1));
        IntToLongFunction inOrder = i -> (long) i * SPREAD_MILLIS / TASKS;
        IntToLongFunction anyOrder = i -> inOrder.applyAsLong(shuffled.get(i));
        Map<String, Runnable> workloads = new LinkedHashMap<>();
        workloads.put("in-order", () -> drain("in order", inOrder, 0));
        workloads.put("shuffled", () -> drain("shuffled", anyOrder, 0));
        workloads.put("one-instant", () -> drain("at one instant", i -> 0, 0));
        workloads.put("backlog", () -> drain("shuffled, behind 200,000", anyOrder, BACKLOG));
        workloads.put("bulk", this::bulk);
        workloads.put("threads", () -> callers("16 threads", 16, 15_000));
        workloads.put("one-thread", () -> callers("one thread", 1, 15_000));
        workloads.put("lateness", () -> lateness("1,000/s", 5000, 1));
        workloads.put("trickle", () -> lateness("1/s", 8, 1000));
        workloads.put("idle", this::idle);
        return workloads;
    }

    static long[] later(int count) {
        long start = System.currentTimeMillis() + Contender.HOUR_MILLIS;
        return LongStream.range(start, start + count).toArray();
    }

    /** Schedules tasks to fall due after a lead, and waits for them. */
    static Arrivals run(Contender contender, int count, long leadMillis, IntToLongFunction offset) {
        long start = System.currentTimeMillis() + leadMillis;
        contender.scheduleAll(IntStream.range(0, count)
                .mapToLong(i -> start + offset.applyAsLong(i))
                .toArray());
        if (System.currentTimeMillis() > start) {
            throw new LeadTooShort();
        }
        return contender.await(count, start + offset.applyAsLong(count - 1) + DRAIN_MILLIS);
    }

    /** Scheduling ran into the due times, which would lower the sample. */
    @SuppressWarnings("serial")
    private static final class LeadTooShort extends RuntimeException {}

    private void each(BiConsumer<String, Contender> workload) {
        contenders.forEach((name, opener) -> {
            gauges.reset();
            try (Contender contender = opener.get()) {
                workload.accept(name, contender);
            }
        });
    }

    private record Drain(double rate, double cpuMicros, double longestMillis) {}

    private void drain(String order, IntToLongFunction offset, int backlog) {
        String figure = "Drain " + order;
        contenders.forEach((name, opener) -> {
            boolean ours = name.equals(Report.OURS);
            Drain drain = drain(opener, offset, backlog, ours ? 1500 : 8000);
            Drain batch =
                    ours ? drain(() -> new DelayTasks(redis, Application.Kind.BATCH), offset, backlog, 1500) : drain;
            report.add(figure + ", tasks/s", name, drain.rate);
            report.add(figure + ", with our batch listener, tasks/s", name, batch.rate);
            report.add(figure + ": Redis CPU to schedule and run a task, µs", name, drain.cpuMicros);
            report.add(figure + ": longest command, ms", name, Math.max(drain.longestMillis, batch.longestMillis));
        });
    }

    private Drain drain(Supplier<Contender> opener, IntToLongFunction offset, int backlog, long leadMillis) {
        gauges.reset();
        try (Contender contender = opener.get()) {
            contender.listen(1);
            contender.scheduleAll(later(backlog));
            double cpu = gauges.cpuMicros();
            Arrivals arrivals = run(contender, TASKS, leadMillis, offset);
            cpu = arrivals.count() == TASKS ? (gauges.cpuMicros() - cpu) / TASKS : Double.NaN;
            return new Drain(arrivals.rate(), cpu, gauges.longestMillis());
        } catch (LeadTooShort e) {
            return drain(opener, offset, backlog, leadMillis * 3 / 2);
        }
    }

    private void bulk() {
        each((name, contender) -> {
            double memory = gauges.info("used_memory");
            double rate = contender.scheduleAll(later(BACKLOG));
            report.add("Schedule in bulk, tasks/s", name, rate);
            report.add("Schedule in bulk: longest command, ms", name, gauges.longestMillis());
            // Redis gives back its buffers and finishes growing its tables in the background.
            Clock.sleep(1000);
            report.add("Memory for a pending task, bytes", name, (gauges.info("used_memory") - memory) / BACKLOG);
            if (contender instanceof DelayTasks ours) {
                gauges.reset();
                rate = ours.scheduleAsync(later(BACKLOG));
            }
            report.add("Schedule with our scheduleAsync from one thread, tasks/s", name, rate);
        });
    }

    private void callers(String who, int callers, int each) {
        each((name, contender) -> {
            // A fresh client makes the JVM compile again, on the cores that are being measured.
            contender.scheduleFrom(callers, each);
            String figure = "Schedule from " + who;
            double cpu = contender.cpuMicros();
            report.add(figure + ", tasks/s", name, contender.scheduleFrom(callers, each));
            report.add(
                    figure + ": the client's CPU for a task, µs", name, (contender.cpuMicros() - cpu) / callers / each);
            report.add(figure + ": longest command, ms", name, gauges.longestMillis());
        });
    }

    private void lateness(String load, int count, long gapMillis) {
        each((name, contender) -> {
            contender.listen(1);
            Arrivals arrivals = run(contender, count, 1500, i -> i * gapMillis);
            report.add("Lateness at " + load + ", p50, ms", name, arrivals.lateness(0.5));
            report.add("Lateness at " + load + ", p99, ms", name, arrivals.lateness(0.99));
        });
    }

    private void idle() {
        each((name, contender) -> {
            contender.listen(10);
            Clock.sleep(1000);
            double commands = gauges.info("total_commands_processed");
            Clock.sleep(16_000);
            report.add(
                    "Idle with 10 queues, commands/s", name, (gauges.info("total_commands_processed") - commands) / 16);
        });
    }
}
