package io.freshet.iceberg.read;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * The live entries of one manifest, indexed by data file. Manifests never change, so a process keeps the recent ones.
 *
 * @param scoped the delete files that name one data file, by its location
 * @param broad the delete files that cover a partition, or the whole table
 */
record Manifest(String id, Map<String, DataFile> data, ListMultimap<String, Deletion> scoped, List<Deletion> broad) {
    private static final int ENTRIES_KEPT = 200_000;
    private static final Cache<String, Manifest> RECENT = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(ENTRIES_KEPT)
            .weigher((String id, Manifest manifest) ->
                    8 + manifest.data.size() + manifest.scoped.size() + manifest.broad.size())
            .expireAfterAccess(Duration.ofMinutes(2))
            .softValues()
            .build();

    static Manifest load(ManifestFile file, Table table) {
        // Entries inherit their sequence number from the commit that lists the manifest.
        String id = file.path() + "#" + file.sequenceNumber();
        Manifest manifest = RECENT.getIfPresent(id);
        if (manifest == null) {
            try {
                manifest = read(id, file, table);
            } catch (IOException | RuntimeException e) {
                throw Failures.reading(file.path(), e);
            }
            RECENT.put(id, manifest);
        }
        return manifest;
    }

    private static Manifest read(String id, ManifestFile file, Table table) throws IOException {
        Manifest manifest = new Manifest(id, new HashMap<>(), ArrayListMultimap.create(), new ArrayList<>());
        Set<Integer> identifiers = table.schema().identifierFieldIds();
        if (file.content() == ManifestContent.DATA) {
            try (ManifestReader<DataFile> entries = ManifestFiles.read(file, table.io(), table.specs())) {
                for (DataFile entry : entries) {
                    if (manifest.data.put(entry.location(), entry.copyWithStats(identifiers)) != null) {
                        throw listedTwice(entry.location());
                    }
                }
            }
            return manifest;
        }
        try (ManifestReader<DeleteFile> entries = ManifestFiles.readDeleteManifest(file, table.io(), table.specs())) {
            for (DeleteFile entry : entries) {
                String target = ContentFileUtil.referencedDataFileLocation(entry);
                if (target != null) {
                    manifest.scoped.put(target, Deletion.of(entry.copy(), table));
                } else {
                    manifest.broad.add(Deletion.of(entry.copyWithStats(identifiers), table));
                }
            }
        }
        return manifest;
    }

    static FreshetException listedTwice(String location) {
        return new FreshetException(ErrorCode.NOT_SUPPORTED, "the table lists data file " + location + " twice");
    }
}
