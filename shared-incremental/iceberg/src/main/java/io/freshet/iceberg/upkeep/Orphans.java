package io.freshet.iceberg.upkeep;

import io.freshet.iceberg.schema.OwnFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;

/**
 * Deletes the files that Freshet wrote for a table and that nothing names: those of a process that died, of a task that was
 * run twice, or of a commit whose request was lost. It knows them by {@link OwnFiles their names}, and touches no others.
 */
public final class Orphans {
    /** How often the search is worth its listing of the table's folder. */
    public static final long INTERVAL_MILLIS = Duration.ofHours(6).toMillis();

    /** Longer than any process takes from writing a file to committing it, a staged one aside. */
    private static final long MIN_AGE_MILLIS = Duration.ofDays(1).toMillis();

    private static final Pattern STAGED = Pattern.compile("(\\d{1,18})-\\d+-.*-\\d+\\.parquet");

    private Orphans() {}

    /**
     * What a table's writer has staged. A file of an epoch up to the recorded one that is not among these can be in no later
     * record either, so deleting it is safe even for a process that has lost the lease.
     */
    public record Staged(Set<String> locations, long recordedEpoch) {
        /** For a table with no writer: whatever looks staged stays. */
        public static final Staged UNKNOWN = new Staged(Set.of(), -1);
    }

    /** Returns how many files it deleted. It honours {@code gc.enabled}. */
    public static int remove(Table table, Staged staged, long nowMillis) {
        if (!Expiry.mayDeleteFiles(table) || !(table.io() instanceof SupportsPrefixOperations io)) {
            return 0;
        }
        String prefix = OwnFiles.prefix(table);
        Map<String, String> candidates = new HashMap<>();
        for (String folder : folders(table)) {
            for (FileInfo file : io.listPrefix(folder)) {
                String name = OwnFiles.nameOf(file.location());
                if (name.startsWith(prefix)
                        && file.createdAtMillis() < nowMillis - MIN_AGE_MILLIS
                        && !mayBeStagedLater(name.substring(prefix.length()), staged)) {
                    candidates.put(name, file.location());
                }
            }
        }
        if (candidates.isEmpty()) {
            return 0;
        }
        Consumer<String> spare = location -> candidates.remove(OwnFiles.nameOf(location));
        staged.locations().forEach(spare);
        table.refresh();
        forEachNamedFile(table, spare);
        candidates.values().forEach(io::deleteFile);
        return candidates.size();
    }

    private static boolean mayBeStagedLater(String name, Staged staged) {
        Matcher epoch = STAGED.matcher(name);
        return epoch.matches() && Long.parseLong(epoch.group(1)) > staged.recordedEpoch();
    }

    private static Set<String> folders(Table table) {
        return Stream.of(
                        table.location(),
                        table.properties().get(TableProperties.WRITE_DATA_LOCATION),
                        table.properties().get(TableProperties.WRITE_METADATA_LOCATION))
                .filter(Objects::nonNull)
                .map(folder -> LocationUtil.stripTrailingSlash(folder) + "/")
                .collect(Collectors.toSet());
    }

    private static void forEachNamedFile(Table table, Consumer<String> action) {
        Set<String> read = new HashSet<>();
        for (Snapshot snapshot : table.snapshots()) {
            Optional.ofNullable(snapshot.manifestListLocation()).ifPresent(action);
            for (ManifestFile manifest : snapshot.allManifests(table.io())) {
                if (read.add(manifest.path())) {
                    action.accept(manifest.path());
                    try (ManifestReader<? extends ContentFile<?>> files = manifest.content() == ManifestContent.DATA
                            ? ManifestFiles.read(manifest, table.io(), table.specs())
                            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
                        files.select(List.of("file_path")).forEach(file -> action.accept(file.location()));
                    } catch (IOException e) {
                        throw new UncheckedIOException("cannot read " + manifest.path(), e);
                    }
                }
            }
        }
    }
}
