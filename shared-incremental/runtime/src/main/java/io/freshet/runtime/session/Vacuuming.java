package io.freshet.runtime.session;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.upkeep.Effort;
import io.freshet.iceberg.upkeep.Orphans;
import io.freshet.iceberg.upkeep.TableUpkeep;
import io.freshet.runtime.Access;
import io.freshet.runtime.Result;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.TableDefinition;
import io.freshet.runtime.maintain.Overview;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Table;

/** VACUUM. The maintainer does it for the tables that it writes, and the statement's own process for those that DML changes. */
final class Vacuuming {
    private static final int ATTEMPTS = 3;

    private final Call call;
    private final boolean full;

    private Vacuuming(Call call, boolean full) {
        this.call = call;
        this.full = full;
    }

    static Result run(Statement.Vacuum statement, Call call) {
        Vacuuming vacuuming = new Vacuuming(call, statement.full());
        Name name = statement.name();
        vacuuming.vacuum(name == null ? vacuuming.everything() : vacuuming.named(name));
        return call.done("VACUUM");
    }

    private List<Definition> named(Name name) {
        ObjectKind kind = call.names().find(name).map(Definition::kind).orElse(ObjectKind.TABLE);
        Definition definition = call.names().requireDefined(name, kind, Access.Action.ALTER);
        if (!(definition instanceof Definition.Stored)) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "cannot vacuum " + definition.title() + ", which writes no Iceberg table");
        }
        return keepersOf(definition);
    }

    private List<Definition> everything() {
        List<Definition> all = call.names()
                .visible()
                .filter(Definition.Stored.class::isInstance)
                .toList();
        all.forEach(one -> call.access()
                .check(
                        Access.Action.ALTER,
                        one.kind(),
                        one.header().schema(),
                        one.header().name()));
        List<Definition> keepers =
                all.stream().flatMap(one -> keepersOf(one).stream()).distinct().toList();
        commit(keepers);
        Overview overview = call.maintenance().overview();
        List<Definition> able = new ArrayList<>();
        for (Definition keeper : keepers) {
            String status = SystemTable.statusOf(keeper, overview, true);
            if (keeper instanceof Definition.Maintained && !status.equals("running")) {
                call.notice(keeper.title() + " was left out, because it is " + status);
            } else {
                able.add(keeper);
            }
        }
        return able;
    }

    /** A table that one sink alone writes is in that sink's care. Sinks that share a table leave it a plain one. */
    private List<Definition> keepersOf(Definition definition) {
        List<Definition> sinks = definition instanceof TableDefinition
                ? call.names().definitions().sinksInto(definition.id()).stream()
                        .filter(Definition.Maintained.class::isInstance)
                        .map(Definition.class::cast)
                        .toList()
                : List.of();
        return sinks.isEmpty() ? List.of(definition) : sinks;
    }

    private void vacuum(List<Definition> keepers) {
        for (Definition keeper : keepers) {
            if (keeper instanceof TableDefinition table) {
                vacuumPlain(table);
            }
        }
        List<String> jobs = commit(keepers);
        if (!jobs.isEmpty()) {
            call.maintenance().await(new Goal(full ? Goal.Aim.VACUUM_FULL : Goal.Aim.VACUUM, jobs), call);
        }
    }

    /** Commits what the views and sinks among them have taken, and gives their ids. */
    private List<String> commit(List<Definition> keepers) {
        List<String> jobs = keepers.stream()
                .filter(Definition.Maintained.class::isInstance)
                .map(Definition::id)
                .toList();
        if (!jobs.isEmpty()) {
            call.maintenance().await(new Goal(Goal.Aim.CLOSE, jobs), call);
        }
        return jobs;
    }

    private void vacuumPlain(TableDefinition definition) {
        Effort effort = full ? Effort.FULL : Effort.VACUUM;
        Table table = call.deployment().tables().load(definition);
        // Expiry goes first: the readers have yet to pass the compaction, and do so by the files that it replaces.
        if (readersKeepUp(definition)) {
            long now = call.deployment().nowMillis();
            TableUpkeep.expire(table, now, effort);
            Orphans.remove(table, Orphans.Staged.UNKNOWN, now);
        } else {
            call.notice("no file of " + definition.title()
                    + " was deleted, because a view or sink that reads it is behind");
        }
        for (int attempt = 1; ; attempt++) {
            call.checkCancelled();
            try {
                TableUpkeep.rewrite(
                        table, definition.columns(), call.deployment().host().offload(), effort);
                return;
            } catch (FreshetException e) {
                if (e.code() != ErrorCode.UNAVAILABLE || attempt == ATTEMPTS) {
                    throw e;
                }
                table.refresh();
            } finally {
                call.maintenance().tableChanged(definition.place());
            }
        }
    }

    private boolean readersKeepUp(Definition table) {
        List<Definition.Computed> readers = call.names().definitions().ofType(Definition.Computed.class).stream()
                .filter(reader -> reader.inputs().contains(table.id()))
                .toList();
        if (readers.isEmpty()) {
            return true;
        }
        if (call.maintenance().holder().isEmpty()) {
            return false;
        }
        call.maintenance().await(new Goal(Goal.Aim.RECORD, Lists.transform(readers, Definition::id)), call);
        Overview overview = call.maintenance().overview();
        return readers.stream()
                .allMatch(reader -> Set.of("running", "paused").contains(SystemTable.statusOf(reader, overview, true)));
    }
}
