package io.freshet.iceberg.upkeep;

import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.PropertyUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Rewrites small data manifests into few. Commits merge them too, but another engine's fast appends do not. */
final class ManifestMerge {
    static final int MIN_MANIFESTS = 32;

    private static final Logger LOG = LoggerFactory.getLogger(ManifestMerge.class);

    private ManifestMerge() {}

    static boolean run(Table table, Effort effort) {
        Snapshot snapshot = table.currentSnapshot();
        if (snapshot == null) {
            return false;
        }
        long targetBytes = PropertyUtil.propertyAsLong(
                table.properties(),
                TableProperties.MANIFEST_TARGET_SIZE_BYTES,
                TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
        Predicate<ManifestFile> small = manifest -> 2 * manifest.length() < targetBytes;
        // A manifest holds files of one partition spec.
        Map<Integer, Long> counts = snapshot.dataManifests(table.io()).stream()
                .filter(small)
                .collect(Collectors.groupingBy(ManifestFile::partitionSpecId, Collectors.counting()));
        if (counts.values().stream().allMatch(count -> count < (effort == Effort.ROUTINE ? MIN_MANIFESTS : 2))) {
            return false;
        }
        try {
            table.rewriteManifests().rewriteIf(small).clusterBy(file -> "").commit();
            return true;
        } catch (ValidationException | CommitFailedException e) {
            LOG.debug("Other writers kept overtaking the rewrite of the manifests of {}", table.name(), e);
            return false;
        }
    }
}
