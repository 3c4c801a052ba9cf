package io.freshet.iceberg.read;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.PartitionMap;
import org.jspecify.annotations.Nullable;

/** The files of one image. Loading it reads only the manifests that this process has not seen lately. */
public final class ImageFiles {
    private static final int LISTED_MANIFESTS_KEPT = 20_000;
    private static final Cache<String, List<ManifestFile>> RECENT_LISTS = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(LISTED_MANIFESTS_KEPT)
            .weigher((String location, List<ManifestFile> list) -> 1 + list.size())
            .expireAfterAccess(Duration.ofMinutes(2))
            .build();

    private final Table table;
    private final TableImage image;
    private final Map<Integer, PartitionSpec> specs;
    private final Map<String, Manifest> manifests = new HashMap<>();
    private final List<Manifest> deleteManifests = new ArrayList<>();
    private final List<Deletion> global = new ArrayList<>();
    private final PartitionMap<List<Deletion>> byPartition;
    private final Map<String, Integer> stagedOrdinals = new HashMap<>();

    private ImageFiles(Table table, TableImage image, List<ManifestFile> listed) {
        this.table = table;
        this.image = image;
        specs = table.specs();
        byPartition = PartitionMap.create(specs);
        for (ManifestFile file : listed) {
            if (file.hasAddedFiles() || file.hasExistingFiles()) {
                add(Manifest.load(file, table));
            }
        }
        image.staged().forEach(file -> stagedOrdinals.put(file.location(), stagedOrdinals.size()));
    }

    /** Loads an image's files, or throws {@link ErrorCode#HISTORY_LOST} if its manifests are gone. */
    public static ImageFiles of(Table table, TableImage image) {
        TableImage.Anchor anchor = image.anchor();
        if (anchor != null
                && anchor.tableUuid() != null
                && !anchor.tableUuid().equals(TableImage.metadataOf(table).uuid())) {
            throw new FreshetException(
                    ErrorCode.HISTORY_LOST, "Iceberg table \"" + table.name() + "\" was dropped and made again");
        }
        List<ManifestFile> listed = manifestsOf(table, image);
        if ((anchor != null && anchor.schemaId() != null && !table.schemas().containsKey(anchor.schemaId()))
                || listed.stream().anyMatch(file -> !table.specs().containsKey(file.partitionSpecId()))) {
            table.refresh();
        }
        return new ImageFiles(table, image, listed);
    }

    /** Every data file, in commit order and then staged ones. */
    public List<LiveFile> all() {
        Map<String, LiveFile> files = new HashMap<>();
        for (Manifest manifest : manifests.values()) {
            manifest.data().forEach((location, file) -> {
                if (files.put(location, committed(file)) != null) {
                    throw Manifest.listedTwice(location);
                }
            });
        }
        stagedOrdinals.forEach((location, ordinal) -> files.computeIfAbsent(location, unused -> staged(ordinal)));
        return files.values().stream().sorted(LiveFile.COMMIT_ORDER).toList();
    }

    @Nullable
    LiveFile find(String location) {
        DataFile found = null;
        for (Manifest manifest : manifests.values()) {
            DataFile file = manifest.data().get(location);
            if (file != null && found != null) {
                throw Manifest.listedTwice(location);
            }
            found = file != null ? file : found;
        }
        if (found != null) {
            return committed(found);
        }
        Integer ordinal = stagedOrdinals.get(location);
        return ordinal == null ? null : staged(ordinal);
    }

    /** The data files that this image's own manifests and tail speak of; any other is the same in both images. */
    Set<String> mentionedBeyond(ImageFiles other) {
        Set<String> locations = new HashSet<>(Sets.difference(stagedOrdinals.keySet(), other.stagedOrdinals.keySet()));
        locations.addAll(image.deleted().keySet());
        boolean broad = false;
        for (Manifest manifest : manifests.values()) {
            if (!other.manifests.containsKey(manifest.id())) {
                locations.addAll(manifest.data().keySet());
                locations.addAll(manifest.scoped().keySet());
                broad |= !manifest.broad().isEmpty();
            }
        }
        if (broad) {
            manifests
                    .values()
                    .forEach(manifest -> locations.addAll(manifest.data().keySet()));
        }
        return locations;
    }

    private void add(Manifest manifest) {
        manifests.put(manifest.id(), manifest);
        if (manifest.data().isEmpty()) {
            deleteManifests.add(manifest);
        }
        for (Deletion deletion : manifest.broad()) {
            DeleteFile file = deletion.file();
            if (!deletion.byPosition() && specOf(file.specId()).isUnpartitioned()) {
                global.add(deletion);
            } else {
                byPartition
                        .computeIfAbsent(file.specId(), file.partition(), ArrayList::new)
                        .add(deletion);
            }
        }
    }

    private LiveFile committed(DataFile file) {
        List<Deletion> deletions = new ArrayList<>(global);
        List<Deletion> ofPartition = byPartition.get(file.specId(), file.partition());
        if (ofPartition != null) {
            deletions.addAll(ofPartition);
        }
        deleteManifests.forEach(manifest -> deletions.addAll(manifest.scoped().get(file.location())));
        deletions.removeIf(deletion -> !deletion.reaches(file));
        // A deletion vector includes the position delete files before it.
        if (deletions.stream().anyMatch(deletion -> ContentFileUtil.isDV(deletion.file()))) {
            deletions.removeIf(deletion -> deletion.byPosition() && !ContentFileUtil.isDV(deletion.file()));
        }
        return live(file, file.dataSequenceNumber(), file.pos(), deletions);
    }

    private LiveFile staged(int ordinal) {
        return live(image.staged().get(ordinal).toDataFile(table), Long.MAX_VALUE, ordinal, List.of());
    }

    private LiveFile live(DataFile file, long sequence, long ordinal, List<Deletion> deletions) {
        Positions deleted = image.deleted().getOrDefault(file.location(), Positions.NONE);
        return new LiveFile(file, specOf(file.specId()), sequence, ordinal, deletions, deleted);
    }

    private PartitionSpec specOf(int id) {
        return requireNonNull(specs.get(id));
    }

    private static List<ManifestFile> manifestsOf(Table table, TableImage image) {
        Long id = image.snapshotId();
        if (id == null) {
            return List.of();
        }
        String list = image.anchor() == null ? null : image.anchor().manifestList();
        try {
            if (list == null) {
                return listedSnapshot(table, image, id).allManifests(table.io());
            }
            List<ManifestFile> listed = RECENT_LISTS.getIfPresent(list);
            if (listed == null) {
                String json = Json.write(Map.of("snapshot-id", id, "timestamp-ms", 0, "manifest-list", list));
                listed = SnapshotParser.fromJson(json).allManifests(table.io());
                RECENT_LISTS.put(list, listed);
            }
            return listed;
        } catch (RuntimeException e) {
            throw Failures.reading(list != null ? list : image.metadataLocation(), e);
        }
    }

    private static Snapshot listedSnapshot(Table table, TableImage image, long id) {
        Snapshot snapshot = table.snapshot(id);
        if (snapshot == null) {
            snapshot = TableMetadataParser.read(table.io(), image.metadataLocation())
                    .snapshot(id);
        }
        if (snapshot == null) {
            throw new FreshetException(ErrorCode.HISTORY_LOST, "snapshot " + id + " has expired");
        }
        return snapshot;
    }
}
