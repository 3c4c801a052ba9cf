package io.freshet.iceberg.catalog;

import com.google.common.base.Splitter;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A deployment's register of one string, with compare-and-swap, kept in an Iceberg table that has no rows.
 *
 * <p>The value is in the summary of the table's only snapshot. A swap replaces that snapshot in one commit that asserts
 * it and is never rebased. All snapshots share one empty manifest list, so a swap writes just a metadata file. The
 * summary also lists the latest snapshot ids, by which a swap that lost its reply learns whether it won, even from a
 * catalog that shows no history. Any thread may use it.
 */
public final class ControlTable {
    public static final String NAMESPACE = "freshet_system";

    private static final Logger LOG = LoggerFactory.getLogger(ControlTable.class);
    private static final String VALUE = "freshet.value";
    private static final String VERSION = "freshet.version";
    private static final String WINNERS = "freshet.winners";
    private static final String STATE_INSIDE = "freshet.state-inside";
    private static final int WINNERS_KEPT = 64;
    private static final int METADATA_FILES_KEPT = 10;
    private static final int SWAPS_PER_SWEEP = 256;
    private static final int COMMITS_PER_SWAP = 3;
    private static final Pattern NUMBERED_METADATA = Pattern.compile("/(\\d{1,18})-[^/]*\\.metadata\\.json$");

    private final Table table;
    private final TableOperations operations;
    private final CatalogSpec catalog;
    private final String stateLocation;

    /** The snapshot ids of swaps that threw and may yet be applied. A retry commits under the same id. */
    private final Map<Swap, Long> unsettled = new HashMap<>();

    /**
     * One state of the register.
     *
     * @param id the number of swaps so far
     * @param value absent until the first swap
     */
    public record Version(long id, @Nullable String value) {}

    private record Swap(Version expected, String value) {}

    private ControlTable(Table table, CatalogSpec catalog) {
        this.table = table;
        this.catalog = catalog;
        operations = ((HasTableOperations) table).operations();
        stateLocation = table.location() + (keepsStateInside(table) ? "/_state" : ".state");
    }

    /** Opens a deployment's control table, creating it on first use. */
    public static ControlTable open(Lake lake, String deployment) {
        if (!deployment.matches("[A-Za-z0-9_-]{1,64}")) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "deployment \"" + deployment + "\" must be 1 to 64 letters, digits, underscores and hyphens");
        }
        TableIdentifier identifier = nameOf(deployment);
        return new ControlTable(lake.load(identifier).orElseGet(() -> create(lake, identifier)), lake.spec());
    }

    public static TableIdentifier nameOf(String deployment) {
        return TableIdentifier.of(NAMESPACE, "control_" + deployment);
    }

    /** The register as the catalog has it now. */
    public Version read() {
        return versionOf(refresh());
    }

    /**
     * Sets the value if the register is still at {@code expected}. Of all calls from one version, at most one wins.
     *
     * @return the new version, or nothing if another swap won
     * @throws FreshetException if the outcome cannot be told; the same call on this object then settles it
     */
    public synchronized Optional<Version> compareAndSet(Version expected, String value) {
        Swap swap = new Swap(expected, value);
        boolean inDoubt = unsettled.containsKey(swap);
        long snapshotId = unsettled.computeIfAbsent(swap, unused -> operations.newSnapshotId());
        TableMetadata base = operations.current();
        if (inDoubt || !versionOf(base).equals(expected)) {
            base = refresh();
        }
        for (int attempt = 1; versionOf(base).equals(expected); attempt++) {
            try {
                operations.commit(base, swapped(base, snapshotId, value));
                sweep(base, expected.id() + 1);
                return settle(swap, true);
            } catch (RuntimeException e) {
                inDoubt |= !(e instanceof CommitFailedException || e instanceof CleanableFailure);
                base = refresh();
                if (versionOf(base).equals(expected)) {
                    if (attempt == COMMITS_PER_SWAP) {
                        throw catalog.failure("commit the control table to", e);
                    }
                    Backoff.pause(attempt);
                }
            }
        }
        List<String> winners = winnersOf(base);
        boolean won = winners.contains(Long.toHexString(snapshotId));
        if (!won && inDoubt && versionOf(base).id() - expected.id() > winners.size()) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE,
                    "cannot tell whether a commit to the control table in " + catalog
                            + " was applied: too many others have followed it");
        }
        return settle(swap, won);
    }

    /** A folder in the warehouse that belongs to this deployment. It is outside any table's, if credentials allow. */
    public String stateLocation() {
        return stateLocation;
    }

    /** Access to the files under {@link #stateLocation}. */
    public FileStore files() {
        return new WarehouseFileStore(table.io());
    }

    /** Vended credentials reach only the table's own folder. The table notes the choice for processes with wider ones. */
    private boolean keepsStateInside(Table control) {
        if (!control.properties().containsKey(STATE_INSIDE)
                && control.currentSnapshot() == null
                && control.io() instanceof WarehouseFileIO files
                && files.isConfined(control.location())) {
            try {
                control.updateProperties().set(STATE_INSIDE, "true").commit();
            } catch (RuntimeException e) {
                throw catalog.failure("commit the control table to", e);
            }
        }
        return control.properties().containsKey(STATE_INSIDE);
    }

    private static Table create(Lake lake, TableIdentifier identifier) {
        try {
            return lake.create(
                    identifier,
                    Schema.of(new Field("unused", Type.BOOLEAN)),
                    null,
                    2,
                    Map.of(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, Integer.toString(METADATA_FILES_KEPT)));
        } catch (FreshetException e) {
            // Another process won the race, or the reply was lost.
            return lake.load(identifier).orElseThrow(() -> e);
        }
    }

    private Optional<Version> settle(Swap swap, boolean won) {
        unsettled.remove(swap);
        unsettled
                .keySet()
                .removeIf(other ->
                        other.expected().id() + WINNERS_KEPT < swap.expected().id());
        return won ? Optional.of(new Version(swap.expected().id() + 1, swap.value())) : Optional.empty();
    }

    private TableMetadata refresh() {
        try {
            return operations.refresh();
        } catch (NoSuchTableException e) {
            throw new FreshetException(ErrorCode.CONFLICT, "the control table was dropped from " + catalog, e);
        }
    }

    private TableMetadata swapped(TableMetadata base, long snapshotId, String value) {
        Snapshot parent = base.currentSnapshot();
        String winners = Stream.concat(Stream.of(Long.toHexString(snapshotId)), winnersOf(base).stream())
                .limit(WINNERS_KEPT)
                .collect(Collectors.joining(","));
        Map<String, Object> snapshot = new HashMap<>();
        snapshot.put("snapshot-id", snapshotId);
        snapshot.put("sequence-number", base.nextSequenceNumber());
        snapshot.put("timestamp-ms", System.currentTimeMillis());
        snapshot.put("schema-id", base.currentSchemaId());
        snapshot.put(
                "manifest-list",
                (parent != null ? parent : table.newFastAppend().apply()).manifestListLocation());
        snapshot.put(
                "summary",
                Map.of(
                        "operation",
                        "append",
                        VALUE,
                        value,
                        VERSION,
                        Long.toString(versionOf(base).id() + 1),
                        WINNERS,
                        winners));
        if (parent != null) {
            snapshot.put("parent-snapshot-id", parent.snapshotId());
        }
        return TableMetadata.buildFrom(base)
                .setBranchSnapshot(SnapshotParser.fromJson(Json.write(snapshot)), SnapshotRef.MAIN_BRANCH)
                .removeSnapshots(base.snapshots())
                .build();
    }

    /** Now and then, deletes the old metadata files that lost swaps and killed processes left behind. */
    private void sweep(TableMetadata base, long version) {
        if (version % SWAPS_PER_SWEEP != 0 || !(table.io() instanceof SupportsPrefixOperations io)) {
            return;
        }
        long oldestKept = numberOf(base.metadataFileLocation()) - 2 * METADATA_FILES_KEPT;
        try {
            for (FileInfo file : io.listPrefix(base.location() + "/metadata/")) {
                long number = numberOf(file.location());
                if (number >= 0 && number < oldestKept) {
                    io.deleteFile(file.location());
                }
            }
        } catch (RuntimeException e) {
            LOG.warn("Could not delete old files of the control table", e);
        }
    }

    private static long numberOf(String metadataFile) {
        Matcher matcher = NUMBERED_METADATA.matcher(metadataFile);
        return matcher.find() ? Long.parseLong(matcher.group(1)) : -1;
    }

    private Version versionOf(TableMetadata metadata) {
        Snapshot snapshot = metadata.currentSnapshot();
        return snapshot == null
                ? new Version(0, null)
                : new Version(Long.parseLong(entry(snapshot, VERSION)), entry(snapshot, VALUE));
    }

    private List<String> winnersOf(TableMetadata metadata) {
        Snapshot snapshot = metadata.currentSnapshot();
        return snapshot == null ? List.of() : Splitter.on(',').splitToList(entry(snapshot, WINNERS));
    }

    private String entry(Snapshot snapshot, String name) {
        String entry = snapshot.summary().get(name);
        if (entry == null) {
            throw new FreshetException(
                    ErrorCode.CORRUPT,
                    "another engine has written to the control table %s; roll it back to snapshot %s"
                            .formatted(table.name(), snapshot.parentId()));
        }
        return entry;
    }
}
