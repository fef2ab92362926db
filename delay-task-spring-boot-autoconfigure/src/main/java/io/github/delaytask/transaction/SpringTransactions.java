package io.github.delaytask.transaction;

import io.github.delaytask.queue.Transactions;
import io.github.delaytask.store.Ids;
import io.github.delaytask.store.QueueStore;
import io.github.delaytask.store.Write;
import java.util.List;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the {@link TransactionWrites} of the calling thread's transaction, whichever manager runs it. */
public final class SpringTransactions implements Transactions {

    private final Ids keys = new Ids();

    @Override
    public boolean active() {
        return TransactionSynchronizationManager.isSynchronizationActive()
                && TransactionSynchronizationManager.isActualTransactionActive();
    }

    @Override
    public void defer(QueueStore store, List<Write> writes) {
        TransactionWrites current = (TransactionWrites) TransactionSynchronizationManager.getResource(this);
        if (current == null) {
            current = new TransactionWrites(this, keys, committing());
            TransactionSynchronizationManager.registerSynchronization(current);
            current.resume();
        }
        current.add(store, writes);
    }

    /**
     * A first write from a before-commit listener or a JPA flush comes too late for its own {@code beforeCommit}, and
     * Spring has no other way to tell. A wrong yes only stages a write sooner than needed.
     */
    private static boolean committing() {
        String manager = AbstractPlatformTransactionManager.class.getName();
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals(manager)
                        && frame.getMethodName().equals("processCommit")));
    }
}
