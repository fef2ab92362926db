package io.github.delaytask.worker;

import io.github.delaytask.store.Claim;
import io.github.delaytask.store.Ending;
import io.github.delaytask.store.TaskRecord;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Tells a task that kills its process from those that were claimed beside it. A task that has lost two leases is a
 * suspect. A process runs one suspect at a time and tells Redis first, so the next crash is blamed on that one alone.
 */
final class Trial {

    static final int MAX_LOSSES = 5;
    /** The same as in timers.lua. */
    private static final int SUSPECT_AT = 2;

    private final Semaphore dock;
    private final Deque<Job> suspects = new ArrayDeque<>();
    private @Nullable Job accused;
    private boolean announced;

    /** Takes the one permit that all queues of the process share. */
    Trial(Semaphore dock) {
        this.dock = dock;
    }

    static boolean suspects(Claim claim) {
        TaskRecord task = claim.record();
        return task != null && task.losses() >= SUSPECT_AT && task.losses() < MAX_LOSSES;
    }

    void add(Job job) {
        suspects.add(job);
    }

    /** Returns how many suspects are held and not yet started. */
    int waiting() {
        return suspects.size() + (accused != null && !announced ? 1 : 0);
    }

    /** Picks the next suspect if the dock is free, and gives back those that have waited too long. */
    void advance(long now, boolean stopping) {
        if (accused == null && !stopping && !suspects.isEmpty() && dock.tryAcquire()) {
            accused = suspects.remove();
            announced = false;
        }
        while (!suspects.isEmpty() && (stopping || now - suspects.element().staleAt > 0)) {
            Job job = suspects.remove();
            // A little later, so that they do not stay in the way of other tasks.
            job.endings[0] = Ending.returned("+250");
            job.lease.end(job, now);
        }
    }

    /** Returns the suspect that this lease has to name in its exchanges. */
    @Nullable
    Claim accusedIn(Lease lease) {
        return accused != null && accused.lease == lease ? accused.claims.get(0) : null;
    }

    boolean mustAnnounce(Lease lease) {
        return !announced && accusedIn(lease) != null;
    }

    /** Notes that Redis knows of a suspect, and returns its job if that may start now. */
    @Nullable
    Job announced(Lease lease, @Nullable Claim claim, long staleAt) {
        if (announced || accused == null || claim == null || claim != accusedIn(lease)) {
            return null;
        }
        announced = true;
        accused = new Job(lease, accused.claims, staleAt);
        return accused;
    }

    void ended(Job job) {
        if (job == accused) {
            accused = null;
            dock.release();
        }
    }

    void lost(Lease lease) {
        suspects.removeIf(job -> job.lease == lease);
        if (accused != null && mustAnnounce(lease)) {
            ended(accused);
        }
    }
}
