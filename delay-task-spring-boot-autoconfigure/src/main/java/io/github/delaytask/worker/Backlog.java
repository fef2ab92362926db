package io.github.delaytask.worker;

import io.github.delaytask.store.Claim;
import io.github.delaytask.store.TaskRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The jobs that a consumer has claimed and not started. Guarded by its {@link Consumer}. */
final class Backlog {

    private static final int MAX_BYTES = 4 << 20;

    private final Deque<Job> jobs = new ArrayDeque<>();
    private final int batchSize;
    private final Trial trial;
    private long bytes;

    Backlog(int batchSize, Trial trial) {
        this.batchSize = batchSize;
        this.trial = trial;
    }

    /** Forms jobs, as exchange.lua counts them. A task that has failed runs alone, so that it takes no other down. */
    void add(Lease lease, List<Claim> claims, long staleAt) {
        List<Claim> batch = new ArrayList<>();
        for (Claim claim : claims) {
            TaskRecord task = claim.record();
            if (Trial.suspects(claim)) {
                trial.add(new Job(lease, List.of(claim), staleAt));
            } else if (batchSize == 1 || task == null || task.failures() > 0 || task.losses() >= Trial.MAX_LOSSES) {
                add(new Job(lease, List.of(claim), staleAt));
            } else if (batch.add(claim) && batch.size() == batchSize) {
                add(new Job(lease, batch, staleAt));
                batch = new ArrayList<>();
            }
        }
        if (!batch.isEmpty()) {
            add(new Job(lease, batch, staleAt));
        }
    }

    void add(Job job) {
        jobs.add(job);
        bytes += job.size();
    }

    @Nullable
    Job poll() {
        Job job = jobs.poll();
        if (job != null) {
            bytes -= job.size();
        }
        return job;
    }

    /**
     * Gives back the jobs that have waited too long, or all, and returns whether there were any. A shard's later jobs
     * go with them, or they would start out of order.
     */
    boolean giveBack(long now, boolean all) {
        int before = jobs.size();
        while (!jobs.isEmpty() && (all || now - jobs.element().staleAt > 0)) {
            Lease lease = jobs.element().lease;
            removeAll(lease).forEach(job -> lease.giveBack(job, now));
        }
        return jobs.size() < before;
    }

    /** Forgets the jobs of a lease that was lost. */
    void lost(Lease lease) {
        removeAll(lease);
        trial.lost(lease);
    }

    int size() {
        return jobs.size();
    }

    boolean heavy() {
        return bytes > MAX_BYTES;
    }

    private List<Job> removeAll(Lease lease) {
        List<Job> removed = jobs.stream().filter(job -> job.lease == lease).toList();
        jobs.removeIf(job -> job.lease == lease);
        for (Job job : removed) {
            bytes -= job.size();
            trial.ended(job);
        }
        return removed;
    }
}
