package io.freshet.runtime.control;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import io.freshet.iceberg.catalog.Backoff;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.runtime.definition.Definitions;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A deployment's control table, read and changed as a whole. Any thread may use it. */
public final class Control {
    private static final int MAX_SWAPS = 100;

    private final ControlTable table;
    private final Documents documents;
    private volatile View latest;
    private volatile Map.@Nullable Entry<String, EpochRecord> lastRecord;

    /** The control table at one moment, with the definitions that it names. */
    public record View(ControlTable.Version version, ControlState state, Definitions definitions) {}

    public Control(Lake lake, String deployment) {
        table = ControlTable.open(lake, deployment);
        documents = new Documents(table.files());
        latest = new View(new ControlTable.Version(-1, null), ControlState.INITIAL, Definitions.NONE);
        refresh();
    }

    public Documents documents() {
        return documents;
    }

    /** The folder of state files and epoch records. */
    public String epochFolder() {
        return table.stateLocation() + "/epochs/";
    }

    /** What this process last saw or wrote. */
    public View latest() {
        return latest;
    }

    public synchronized View refresh() {
        while (true) {
            ControlTable.Version version = table.read();
            if (version.equals(latest.version())) {
                return latest;
            }
            ControlState state = parse(version.value());
            String file = state.definitionsFile();
            try {
                Definitions definitions =
                        file == null || file.equals(latest.state().definitionsFile())
                                ? latest.definitions()
                                : documents.read(file, Definitions.class);
                latest = new View(version, state, definitions);
                return latest;
            } catch (FreshetException e) {
                // The file is gone if another process has just replaced it.
                if (table.read().equals(version)) {
                    throw e;
                }
            }
        }
    }

    private static ControlState parse(@Nullable String value) {
        if (value == null) {
            return ControlState.INITIAL;
        }
        Documents.checkFormat("this deployment", value);
        return Json.read(value, ControlState.class);
    }

    /** Applies a function of the current epoch record, which it tries again if that record is replaced meanwhile. */
    public <T> T withRecord(Function<EpochRecord, T> reader) {
        while (true) {
            String file = refresh().state().recordFile();
            try {
                return reader.apply(file == null ? EpochRecord.NONE : recordIn(file));
            } catch (FreshetException e) {
                if (Objects.equals(refresh().state().recordFile(), file)) {
                    throw e;
                }
            }
        }
    }

    private EpochRecord recordIn(String file) {
        Map.Entry<String, EpochRecord> known = lastRecord;
        if (known == null || !known.getKey().equals(file)) {
            known = Map.entry(file, documents.read(file, EpochRecord.class));
            lastRecord = known;
        }
        return known.getValue();
    }

    /** Changes the state atomically. The function may be called again, on a newer state, and may throw to give up. */
    public View update(UnaryOperator<ControlState> change) {
        return swap(view -> new View(view.version(), change.apply(view.state()), view.definitions()));
    }

    /** Changes the definitions atomically, in the manner of {@link #update}. */
    public synchronized Definitions define(UnaryOperator<Definitions> change) {
        Set<String> superseded = new HashSet<>();
        View result = swap(view -> {
            Definitions changed = change.apply(view.definitions());
            if (changed.equals(view.definitions())) {
                return view;
            }
            String file = documents.write(table.stateLocation() + "/definitions/", changed);
            superseded.add(file);
            Optional.ofNullable(view.state().definitionsFile()).ifPresent(superseded::add);
            return new View(view.version(), view.state().withDefinitions(file), changed);
        });
        superseded.remove(result.state().definitionsFile());
        superseded.forEach(documents::discard);
        return result.definitions();
    }

    private synchronized View swap(UnaryOperator<View> change) {
        for (int attempt = 1; attempt <= MAX_SWAPS; attempt++) {
            View before = refresh();
            View after = change.apply(before);
            if (after.state().equals(before.state())) {
                return before;
            }
            Optional<ControlTable.Version> version = table.compareAndSet(before.version(), Json.write(after.state()));
            if (version.isPresent()) {
                latest = new View(version.get(), after.state(), after.definitions());
                return latest;
            }
            Backoff.pause(attempt);
        }
        throw new FreshetException(ErrorCode.UNAVAILABLE, "other processes keep changing the control table; try again");
    }
}
