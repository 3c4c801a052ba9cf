package io.freshet.iceberg.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.Transactions;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the commits of several tables one transaction in each catalog that has transactions.
 *
 * <p>Nothing depends on it but what readers see in between. A table that cannot prepare its commit drops out, and one
 * that is slow to is left to commit by itself, so neither holds the others back. If the catalog is down, all its tables fail together. If it refuses the transaction, each commits alone.
 */
public final class JointCommit {
    private static final Logger LOG = LoggerFactory.getLogger(JointCommit.class);
    private static final int ATTEMPTS = 3;
    /** How long the transaction waits after the last draft that came. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final List<Member> members;
    private final CountDownLatch drafted;

    /** A task that commits, and can leave the catalog's part to a transaction. Run afterwards, it finds its work done. */
    interface Part extends Task {
        /** Absent if the table has the changes, must follow a compaction first, or is in no catalog with transactions. */
        Optional<Draft> draft();
    }

    private JointCommit(List<Member> members) {
        this.members = members;
        drafted = new CountDownLatch(members.size());
    }

    /**
     * Tasks to run in place of these, in the same order. They may run in any order and on any threads, one after another
     * too. A task that commits nothing comes back as it is.
     */
    public static List<Task> of(List<Task> tasks) {
        IdentityHashMap<Task, Member> members = new IdentityHashMap<>();
        for (Task task : tasks) {
            if (task instanceof Part part) {
                members.put(task, new Member(part));
            }
        }
        if (members.size() < 2) {
            return tasks;
        }
        JointCommit joint = new JointCommit(
                tasks.stream().map(members::get).filter(Objects::nonNull).toList());
        return tasks.stream()
                .map(task -> {
                    Member member = members.get(task);
                    return member == null ? task : (Task) () -> joint.run(member);
                })
                .toList();
    }

    private Runnable run(Member member) {
        claim(member);
        members.forEach(this::claim);
        Uninterruptibles.awaitUninterruptibly(member.drafted);
        if (!member.tried) {
            awaitOthers();
        }
        commitDrafted();
        if (member.failure != null) {
            throw member.failure;
        }
        return member.task.run();
    }

    /** Drafts a member's commit, unless another thread has begun to. */
    private void claim(Member member) {
        if (!member.claimed.getAndSet(true)) {
            try {
                member.prepare();
            } finally {
                member.drafted.countDown();
                drafted.countDown();
            }
        }
    }

    private void awaitOthers() {
        long missing;
        do {
            missing = drafted.getCount();
        } while (!Uninterruptibles.awaitUninterruptibly(drafted, PATIENCE) && drafted.getCount() < missing);
    }

    private synchronized void commitDrafted() {
        List<Member> due = members.stream()
                .filter(member -> member.drafted.getCount() == 0 && !member.tried)
                .toList();
        due.forEach(member -> member.tried = true);
        due.stream()
                .filter(member -> member.draft != null)
                .collect(Collectors.groupingBy(
                        member -> requireNonNull(member.draft).transactions(), LinkedHashMap::new, Collectors.toList()))
                .forEach(JointCommit::commit);
    }

    private static void commit(Transactions catalog, List<Member> group) {
        for (int attempt = 1; ; attempt++) {
            List<Draft> drafts = group.stream()
                    .flatMap(member -> Stream.ofNullable(member.draft))
                    .toList();
            try {
                if (!drafts.isEmpty()) {
                    catalog.commit(Lists.transform(drafts, Draft::change));
                }
                return;
            } catch (CommitStateUnknownException e) {
                if (attempt == ATTEMPTS) {
                    group.stream()
                            .filter(member -> member.draft != null)
                            .forEach(member -> member.failure = new FreshetException(
                                    ErrorCode.UNAVAILABLE,
                                    "Cannot commit a transaction of %d tables: %s"
                                            .formatted(drafts.size(), FreshetException.describe(e)),
                                    e));
                    return;
                }
            } catch (RuntimeException e) {
                drafts.forEach(draft -> draft.discard().run());
                if (!(e instanceof CommitFailedException) || attempt == ATTEMPTS) {
                    LOG.debug("The catalog refused a transaction, so its tables commit one by one", e);
                    return;
                }
            }
            group.stream().filter(member -> member.draft != null).forEach(Member::prepare);
        }
    }

    private static final class Member {
        private final Part task;
        private final AtomicBoolean claimed = new AtomicBoolean();
        private final CountDownLatch drafted = new CountDownLatch(1);
        private volatile boolean tried;
        private volatile @Nullable Draft draft;
        private volatile @Nullable RuntimeException failure;

        Member(Part task) {
            this.task = task;
        }

        void prepare() {
            draft = null;
            try {
                draft = task.draft().orElse(null);
            } catch (RuntimeException e) {
                failure = e;
            }
        }
    }
}
