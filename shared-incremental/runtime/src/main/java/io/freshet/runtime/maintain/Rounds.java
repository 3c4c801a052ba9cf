package io.freshet.runtime.maintain;

import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.maintain.JointCommit;
import io.freshet.iceberg.maintain.Task;
import io.freshet.runtime.definition.Definition;
import io.freshet.sql.statement.ObjectKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when tables commit. Sinks with one catalog and one interval commit in rounds: all take the same epoch, in one
 * transaction. They wait for each other only briefly, and a sink that has kept the others waiting is left to itself for a while.
 */
final class Rounds {
    private static final long PATIENCE_MILLIS = 3000;
    private static final long PENALTY_MILLIS = 60_000;

    private final LongSupplier clock;
    private final Map<Key, Group> groups = new HashMap<>();

    /** A table, as its round sees it. */
    interface Member {
        /** Makes the interval count as over. */
        void commitSoon();

        boolean hurried();

        /** Makes all that is recorded due. */
        void beginRound();

        /** Whether some recorded changes have yet to be committed. */
        boolean behind();

        /** Whether some of those are due. */
        boolean owes();

        /** Whether it can commit them now. */
        boolean mayCommit();

        /** The commit, which must be started. */
        Task commit();

        void start(Task commit);

        Trouble trouble();
    }

    /** What the members of a group share. A view is alone in its group, by its id. */
    private record Key(
            @Nullable String viewId,
            @Nullable CatalogSpec catalog,
            @Nullable Long seconds) {
        static Key of(Definition.Maintained definition) {
            return new Key(
                    definition.kind() == ObjectKind.SINK ? null : definition.id(),
                    definition.place().catalog(),
                    definition.commitSeconds());
        }
    }

    Rounds(LongSupplier clock) {
        this.clock = clock;
    }

    /** Begins the rounds and starts the commits that are due. */
    void advance(List<Job> jobs) {
        Map<Key, List<Member>> members = new LinkedHashMap<>();
        for (Job job : jobs) {
            if (job.definition() instanceof Definition.Maintained definition && job.mayCommit()) {
                members.computeIfAbsent(Key.of(definition), unused -> new ArrayList<>())
                        .add(job.output().committer().orElseThrow());
            }
        }
        groups.keySet().retainAll(members.keySet());
        members.forEach((key, tables) ->
                groups.computeIfAbsent(key, unused -> new Group()).advance(tables, key.seconds(), clock.getAsLong()));
    }

    private static final class Group {
        /** Those that the round waits for. */
        private final Set<Member> awaited = new HashSet<>();

        private final Map<Member, Long> lateUntil = new HashMap<>();
        private long slot = -1;
        private long preparing;
        /** When the round last got further, or held nobody up. */
        private long calmMillis;

        void advance(List<Member> members, @Nullable Long seconds, long now) {
            awaited.retainAll(Set.copyOf(members));
            awaited.removeIf(member -> !member.owes() || member.trouble().message() != null);
            lateUntil.values().removeIf(millis -> millis <= now);
            long slotNow = seconds == null ? slot + 1 : now / (seconds * 1000);
            boolean due = slotNow > slot || members.stream().anyMatch(Member::hurried);
            loseStragglers(members, due, now);
            if (due && awaited.isEmpty()) {
                slot = slotNow;
                begin(members, now);
            }
            boolean gathered = awaited.stream().allMatch(Member::mayCommit);
            List<Member> ready = members.stream()
                    .filter(member -> member.mayCommit() && (gathered || !awaited.contains(member)))
                    .toList();
            // One that has failed, or is late, must not take the others down with it.
            commit(ready.stream().filter(awaited::contains).toList());
            ready.stream().filter(member -> !awaited.contains(member)).forEach(member -> commit(List.of(member)));
        }

        private void begin(List<Member> members, long now) {
            for (Member member : members) {
                member.beginRound();
                if (member.owes() && member.trouble().message() == null && !lateUntil.containsKey(member)) {
                    awaited.add(member);
                }
            }
            calmMillis = now;
        }

        private void loseStragglers(List<Member> members, boolean due, long now) {
            List<Member> stragglers =
                    awaited.stream().filter(member -> !member.mayCommit()).toList();
            boolean holdsUp = stragglers.size() < awaited.size()
                    || (due && members.stream().anyMatch(member -> member.behind() && !member.owes()));
            if (!holdsUp || stragglers.size() != preparing) {
                calmMillis = now;
            } else if (now > calmMillis + PATIENCE_MILLIS) {
                stragglers.forEach(member -> lateUntil.put(member, now + PENALTY_MILLIS));
                stragglers.forEach(awaited::remove);
            }
            preparing = stragglers.size();
        }

        private static void commit(List<Member> members) {
            List<Task> tasks =
                    JointCommit.of(members.stream().map(Member::commit).toList());
            for (int index = 0; index < members.size(); index++) {
                members.get(index).start(tasks.get(index));
            }
        }
    }
}
