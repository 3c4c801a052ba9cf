package io.freshet.runtime.deployment;

import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.runtime.Host;
import io.freshet.runtime.Settings;
import io.freshet.runtime.control.Control;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.secret.Vault;
import java.util.List;

/** One process's hold on a deployment. */
public final class Deployment implements AutoCloseable {
    private final Settings settings;
    private final Host host;
    private final ScratchFolder folder;
    private final Scratch scratch;
    private final Vault vault;
    private final Connectors connectors;
    private final Tables tables;
    private final Control control;
    private final Threads threads;

    public Deployment(Settings settings, Host host) {
        this.settings = settings;
        this.host = host;
        if (settings.embedded()) {
            HomeAddress.check(settings.home());
        }
        folder = new ScratchFolder(settings.home());
        scratch = new Scratch(new MemoryBudget(settings.memoryBytes()), folder.path());
        vault = new Vault(settings, host.environment());
        connectors = new Connectors(vault);
        tables = new Tables(host, settings.catalog(), vault);
        try {
            control = new Control(tables.lake(null), settings.deployment());
        } catch (RuntimeException e) {
            tables.close();
            folder.close();
            throw e;
        }
        threads = new Threads(host, settings.parallelism());
    }

    public Settings settings() {
        return settings;
    }

    public Host host() {
        return host;
    }

    public long nowMillis() {
        return host.nowMillis();
    }

    public Scratch scratch() {
        return scratch;
    }

    public Vault vault() {
        return vault;
    }

    public Connectors connectors() {
        return connectors;
    }

    public Tables tables() {
        return tables;
    }

    public Control control() {
        return control;
    }

    public Threads threads() {
        return threads;
    }

    /** Drops a table that no definition owns, and then forgets it. */
    public void discard(Definitions.Unowned table) {
        tables.drop(table);
        control.define(definitions -> definitions.withoutUnowned(table.id()));
    }

    /** Completes the renaming of a definition's table, and says whether there was one to complete. */
    public boolean finishMove(String id) {
        Definitions before = control.refresh().definitions();
        if (!(before.byId(id).orElse(null) instanceof Definition.Owner owner)
                || owner.place().former() == null) {
            return false;
        }
        before.unowned().stream()
                .filter(table -> table.place().sameTable(owner.place(), settings.catalog()))
                .forEach(this::discard);
        tables.move(owner);
        control.define(definitions -> definitions.byId(id).orElse(null) instanceof Definition.Owner now
                        && now.place().equals(owner.place())
                ? definitions.replacing(now.named(now.header(), now.place().movingFrom(null)), List.of())
                : definitions);
        return true;
    }

    @Override
    public void close() {
        threads.close();
        tables.close();
        folder.close();
    }
}
