package io.freshet.runtime.maintain;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.maintain.MaintainedTable;
import io.freshet.iceberg.upkeep.Effort;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What a VACUUM waits for: one upkeep of each of some jobs' tables, started after it asked. */
final class Vacuums {
    private final List<String> ids;
    private final Effort effort;
    private final Map<String, MaintainedTable> asked = new HashMap<>();

    Vacuums(List<String> ids, boolean full) {
        this.ids = ids;
        effort = full ? Effort.FULL : Effort.VACUUM;
    }

    /** Asks the tables that have not been asked, and completes or fails the wait if it is over. Says whether it is. */
    boolean advance(Roster roster, long ticket, CompletableFuture<Map<String, ViewRows>> done) {
        boolean finished = true;
        for (Job job : roster.jobs()) {
            if (!ids.contains(job.id())) {
                continue;
            }
            Optional<FreshetException> failure = job.failureSince(ticket);
            if (failure.isPresent()) {
                return done.completeExceptionally(failure.get());
            }
            if (job.paused() || !job.common()) {
                return done.completeExceptionally(new FreshetException(
                        ErrorCode.UNAVAILABLE,
                        "cannot vacuum " + job.definition().title()
                                + (job.paused() ? " while it is paused" : " until it has caught up")));
            }
            finished &= job.output()
                    .tableOutput()
                    .map(output -> output.ready() && hasFinished(job.id(), output.table()))
                    .orElse(true);
        }
        return finished && done.complete(Map.of());
    }

    private boolean hasFinished(String id, MaintainedTable table) {
        if (!table.equals(asked.put(id, table))) {
            table.vacuum(effort);
        }
        return !table.vacuuming();
    }
}
