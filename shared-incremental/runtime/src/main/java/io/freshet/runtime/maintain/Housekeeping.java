package io.freshet.runtime.maintain;

import io.freshet.engine.FreshetException;
import io.freshet.iceberg.upkeep.Orphans;
import io.freshet.iceberg.upkeep.TableUpkeep;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.TableDefinition;
import io.freshet.runtime.deployment.Deployment;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.Table;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compacts and expires plain tables, and deals with those that a dead process left half made, dropped or renamed. */
final class Housekeeping {
    private static final Logger LOG = LoggerFactory.getLogger(Housekeeping.class);
    private static final long INTERVAL_MILLIS = Duration.ofMinutes(1).toMillis();
    private static final long ABANDONED_MILLIS = Duration.ofHours(1).toMillis();

    private static final long FIRST_ORPHANS_MILLIS = Duration.ofMinutes(10).toMillis();

    private final Deployment deployment;
    private long nextMillis;
    private long nextOrphansMillis;
    private boolean busy;

    Housekeeping(Deployment deployment) {
        this.deployment = deployment;
        nextMillis = deployment.nowMillis() + INTERVAL_MILLIS;
        nextOrphansMillis = deployment.nowMillis() + FIRST_ORPHANS_MILLIS;
    }

    void startIfDue(Roster roster, Mailbox mailbox) {
        long now = deployment.nowMillis();
        if (busy || now < nextMillis) {
            return;
        }
        busy = true;
        nextMillis = now + INTERVAL_MILLIS;
        boolean orphans = now >= nextOrphansMillis;
        if (orphans) {
            nextOrphansMillis = now + Orphans.INTERVAL_MILLIS;
        }
        Definitions definitions = roster.definitions();
        Map<String, Runnable> chores = new LinkedHashMap<>();
        for (TableDefinition table : definitions.ofType(TableDefinition.class)) {
            // A stream looks after its own table, and a job that is behind still needs the old files.
            if (definitions.streamInto(table.id()).isEmpty()
                    && roster.readersOf(table.id()).stream().allMatch(Job::common)) {
                chores.put("compact " + table.place(), () -> upkeep(table, orphans, now));
            }
        }
        for (Definition.Owner owner : definitions.ofType(Definition.Owner.class)) {
            if (owner.place().former() != null) {
                chores.put("rename " + owner.place().former(), () -> deployment.finishMove(owner.id()));
            }
        }
        for (Definitions.Unowned table : definitions.unowned()) {
            if (table.sinceMillis() < now - ABANDONED_MILLIS) {
                chores.put("drop " + table.place(), () -> deployment.discard(table));
            }
        }
        mailbox.inBackground(
                () -> {
                    chores.forEach(Housekeeping::attempt);
                    return chores;
                },
                unused -> busy = false,
                unused -> busy = false);
    }

    private void upkeep(TableDefinition definition, boolean orphans, long nowMillis) {
        Table table = deployment.tables().load(definition);
        TableUpkeep.run(
                table, definition.columns(), nowMillis, deployment.host().offload());
        if (orphans) {
            Orphans.remove(table, Orphans.Staged.UNKNOWN, nowMillis);
        }
    }

    private static void attempt(String name, Runnable chore) {
        try {
            chore.run();
        } catch (RuntimeException e) {
            LOG.warn("Cannot {}: {}", name, FreshetException.describe(e));
        }
    }
}
