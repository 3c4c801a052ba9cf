package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.InputError;
import io.freshet.runtime.control.Documents;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.definition.Definitions;
import java.time.Duration;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The latest bad input of each relation. What it already holds is not added again, so a replay reports nothing new. */
public final class ErrorLog {
    private static final int MAX_ENTRIES = 10_000;
    private static final long MAX_CHARS = 32 << 20;
    private static final Duration RETENTION = Duration.ofDays(7);

    private final Map<String, Map<InputError, Entry>> byRelation = new LinkedHashMap<>();
    private boolean changed;

    /** One error, with the id of the relation where it arose. */
    public record Entry(String relationId, InputError error, long seenMillis) {}

    /** The stored form. */
    record Saved(List<Entry> entries) {}

    /** The log that a record names. */
    static ErrorLog of(EpochRecord record, Documents documents) {
        ErrorLog log = new ErrorLog();
        if (record.errorsFile() != null) {
            documents.read(record.errorsFile(), Saved.class).entries().forEach(log::put);
        }
        log.changed = false;
        return log;
    }

    /** Says how many of the errors were new. */
    synchronized int add(String relationId, List<InputError> errors, long nowMillis) {
        if (errors.isEmpty()) {
            return 0;
        }
        int before = byRelation.getOrDefault(relationId, Map.of()).size();
        errors.forEach(error -> put(new Entry(relationId, error, nowMillis)));
        Collection<Entry> entries = requireNonNull(byRelation.get(relationId)).values();
        int added = entries.size() - before;
        long chars = entries.stream()
                .mapToLong(entry -> entry.error().payload().length())
                .sum();
        Iterator<Entry> oldest = entries.iterator();
        while (entries.size() > MAX_ENTRIES || (chars > MAX_CHARS && entries.size() > 1)) {
            chars -= oldest.next().error().payload().length();
            oldest.remove();
        }
        return added;
    }

    private void put(Entry entry) {
        changed |= byRelation
                        .computeIfAbsent(entry.relationId(), unused -> new LinkedHashMap<>())
                        .putIfAbsent(entry.error(), entry)
                == null;
    }

    /** The entries that are within the retention, and whose relation still exists. */
    synchronized List<Entry> entries(Definitions definitions, long nowMillis) {
        changed |= byRelation.keySet().removeIf(id -> definitions.byId(id).isEmpty());
        for (Map<InputError, Entry> entries : byRelation.values()) {
            changed |= entries.values().removeIf(entry -> entry.seenMillis() < nowMillis - RETENTION.toMillis());
        }
        return byRelation.values().stream()
                .flatMap(entries -> entries.values().stream())
                .toList();
    }

    /** Hands the entries to {@code writer} if they have changed since it last succeeded. */
    synchronized void save(Definitions definitions, long nowMillis, Consumer<Saved> writer) {
        List<Entry> entries = entries(definitions, nowMillis);
        if (changed) {
            writer.accept(new Saved(entries));
            changed = false;
        }
    }
}
