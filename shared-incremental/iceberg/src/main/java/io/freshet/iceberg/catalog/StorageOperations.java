package io.freshet.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table of a storage catalog. A commit creates {@code metadata/vN.metadata.json} only if it is absent: by a hard
 * link on disk, by a conditional write on S3. {@code version-hint.text} only says where to start looking.
 *
 * <p>Old versions are deleted strictly oldest first. So a writer that slept until its version was made and deleted
 * again finds its base gone, and does not take its commit for a success.
 */
final class StorageOperations implements TableOperations {
    private static final Logger LOG = LoggerFactory.getLogger(StorageOperations.class);
    private static final Pattern VERSION = Pattern.compile("(?:^|/)v(\\d{1,18})(?:\\.gz)?\\.metadata\\.json$");
    private static final String PLAIN = ".metadata.json";
    private static final String GZIP = ".gz.metadata.json";
    private static final String HINT = "version-hint.text";
    private static final int HEAD_BYTES = 256;

    private final String location;
    private final WarehouseFileIO io;
    private @Nullable TableMetadata current;
    private boolean stale = true;
    private boolean probed;

    StorageOperations(String location, WarehouseFileIO io) {
        this.location = location;
        this.io = io;
    }

    /** The version that a metadata file holds, or 0 for any other file. */
    static long versionOf(String file) {
        Matcher matcher = VERSION.matcher(file);
        return matcher.find() ? Long.parseLong(matcher.group(1)) : 0;
    }

    @Override
    public synchronized @Nullable TableMetadata current() {
        return stale ? refresh() : current;
    }

    @Override
    public synchronized @Nullable TableMetadata refresh() {
        String newest = newestFile();
        if (newest == null) {
            current = null;
        } else if (current == null
                || !newest.equals(current.metadataFileLocation())
                || !isOfTable(newest, current.uuid())) {
            current = TableMetadataParser.read(io, newest);
        }
        stale = false;
        return current;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Iceberg's contract: a base is the very object that current() gave.
    public synchronized void commit(@Nullable TableMetadata base, TableMetadata metadata) {
        if (base != refresh()) {
            throw new CommitFailedException("table %s has changed", location);
        }
        if (base == metadata) {
            return;
        }
        long version = base == null ? 1 : versionOf(base.metadataFileLocation()) + 1;
        if (base != null && !probed) {
            probe(version - 1);
        }
        boolean gzip =
                metadata.property(TableProperties.METADATA_COMPRESSION, "none").equalsIgnoreCase("gzip");
        String file = metadataFileLocation("v" + version + (gzip ? GZIP : PLAIN));
        stale = true;
        if (!create(file, serialize(metadata, gzip), base)) {
            throw new CommitFailedException("version %s of table %s already exists", version, location);
        }
        try {
            io.publish(metadataFileLocation(HINT), Long.toString(version).getBytes(UTF_8), true);
            if (metadata.propertyAsBoolean(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, false)) {
                deleteThrough(version - Math.max(1, metadata.previousFiles().size()) - 1);
            }
        } catch (RuntimeException e) {
            LOG.warn("Committed {}, but could not tidy up after it", file, e);
        }
    }

    @Override
    public FileIO io() {
        return io;
    }

    @Override
    public String metadataFileLocation(String fileName) {
        return location + "/metadata/" + fileName;
    }

    @Override
    public LocationProvider locationProvider() {
        TableMetadata metadata = current();
        return LocationProviders.locationsFor(location, metadata == null ? Map.of() : metadata.properties());
    }

    /** Makes the table cease to exist, without ever showing an older version of it; false if it did not exist. */
    boolean deleteVersions() {
        List<String> files = listVersions();
        files.forEach(io::deleteFile);
        return !files.isEmpty();
    }

    /** Some stores ignore the condition on a write, and would let two commits of one version both succeed. */
    private void probe(long currentVersion) {
        byte[] hint = Long.toString(currentVersion).getBytes(UTF_8);
        String file = metadataFileLocation(HINT);
        if (WarehouseFileIO.isS3(file) && io.publish(file, hint, false) && io.publish(file, hint, false)) {
            throw new BadRequestException(
                    "the store at %s ignores If-None-Match, so a storage catalog there could lose commits; use another catalog",
                    location);
        }
        probed = true;
    }

    private boolean create(String file, byte[] content, @Nullable TableMetadata base) {
        try {
            // The S3 client repeats a write whose reply was lost, and is then refused because of its own first try.
            if (!io.publish(file, content, false) && !Arrays.equals(read(file, content.length + 1), content)) {
                return false;
            }
            if (base != null && !io.newInputFile(base.metadataFileLocation()).exists()) {
                io.deleteFile(file);
                throw new NotFoundException("the table moved far past %s during the commit", file);
            }
            return true;
        } catch (RuntimeException e) {
            throw new CommitStateUnknownException(e);
        }
    }

    private void deleteThrough(long last) {
        Deque<String> files = new ArrayDeque<>();
        for (String file = find(last); file != null; file = find(last - files.size())) {
            files.push(file);
        }
        files.forEach(io::deleteFile);
    }

    private @Nullable String newestFile() {
        String file = find(hint());
        if (file == null) {
            file = Iterables.getLast(listVersions(), null);
        }
        String newest = null;
        while (file != null) {
            newest = file;
            file = find(versionOf(file) + 1);
        }
        return newest;
    }

    private long hint() {
        try {
            return Long.parseLong(new String(read(metadataFileLocation(HINT), HEAD_BYTES), UTF_8).strip());
        } catch (NotFoundException | NumberFormatException e) {
            return 0;
        }
    }

    private @Nullable String find(long version) {
        if (version < 1) {
            return null;
        }
        return Stream.of(PLAIN, GZIP)
                .map(extension -> metadataFileLocation("v" + version + extension))
                .filter(file -> io.newInputFile(file).exists())
                .findFirst()
                .orElse(null);
    }

    private List<String> listVersions() {
        List<String> files = new ArrayList<>();
        for (FileInfo file : io.listPrefix(metadataFileLocation(""))) {
            String name = file.location().substring(file.location().lastIndexOf('/') + 1);
            if (versionOf(name) > 0 && file.location().endsWith("/metadata/" + name)) {
                files.add(metadataFileLocation(name));
            }
        }
        files.sort(Comparator.comparingLong(StorageOperations::versionOf));
        return files;
    }

    /** A table that was dropped and made again reuses its file names, so the name alone does not tell. */
    private boolean isOfTable(String file, @Nullable String uuid) {
        return uuid == null
                || new String(read(file, HEAD_BYTES), UTF_8).contains(uuid)
                || uuid.equals(TableMetadataParser.read(io, file).uuid());
    }

    private byte[] read(String file, int limit) {
        try (InputStream input = io.newInputFile(file).newStream()) {
            return input.readNBytes(limit);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] serialize(TableMetadata metadata, boolean gzip) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream output = gzip ? new GZIPOutputStream(bytes) : bytes) {
            output.write(TableMetadataParser.toJson(metadata).getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
