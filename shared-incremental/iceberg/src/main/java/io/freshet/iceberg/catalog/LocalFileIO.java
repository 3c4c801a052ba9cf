package io.freshet.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;

/**
 * Files on local disk, by path or {@code file:} location. A file and its name are durable once its stream is closed,
 * unless the system property {@code freshet.fsync} is {@code false}. A prefix is a folder.
 */
public final class LocalFileIO implements SupportsPrefixOperations {
    static final boolean FSYNC = !"false".equals(System.getProperty("freshet.fsync"));

    private static final long serialVersionUID = 1L;

    /** Whether a location is on local disk. */
    public static boolean handles(String location) {
        return location.startsWith("file:") || !location.contains("://");
    }

    /** A path as Iceberg spells it: with a scheme, and with no character escaped. */
    static String locationOf(Path path) {
        return "file://" + path.toAbsolutePath().normalize();
    }

    static Path pathOf(String location) {
        int start = location.startsWith("file://") ? 7 : location.startsWith("file:") ? 5 : 0;
        return Path.of(location.substring(start)).toAbsolutePath();
    }

    @Override
    public InputFile newInputFile(String location) {
        return new LocalFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new LocalFile(location);
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    @Override
    public void deleteFile(String location) {
        try {
            Files.deleteIfExists(pathOf(location));
        } catch (IOException e) {
            throw failure("delete", location, e);
        }
    }

    @Override
    public List<FileInfo> listPrefix(String prefix) {
        Path root = pathOf(prefix);
        String folder = prefix.endsWith("/") ? prefix : prefix + "/";
        List<FileInfo> files = new ArrayList<>();
        walk(prefix, new Walker() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                files.add(new FileInfo(
                        file.equals(root) ? prefix : folder + root.relativize(file),
                        attributes.size(),
                        attributes.lastModifiedTime().toMillis()));
                return FileVisitResult.CONTINUE;
            }
        });
        return files;
    }

    @Override
    public void deletePrefix(String prefix) {
        walk(prefix, new Walker() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                Files.deleteIfExists(file);
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult postVisitDirectory(Path folder, IOException failure) throws IOException {
                Files.deleteIfExists(folder);
                return FileVisitResult.CONTINUE;
            }
        });
    }

    /** Makes a file appear whole. Unless {@code replace} is set, it gives false if the file is already there. */
    boolean publish(String location, byte[] content, boolean replace) {
        Path target = pathOf(location);
        Path draft = target.resolveSibling("." + UUID.randomUUID() + ".tmp");
        try {
            try (OutputStream output = new LocalOutput(draft)) {
                output.write(content);
            }
            if (replace) {
                // Hadoop would check the new content against the checksum that it kept of the old.
                Files.deleteIfExists(target.resolveSibling("." + target.getFileName() + ".crc"));
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            } else {
                Files.createLink(target, draft);
            }
            syncFolderOf(target);
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } catch (IOException e) {
            throw failure("write", location, e);
        } finally {
            deleteFile(draft.toString());
        }
    }

    private static void walk(String prefix, Walker walker) {
        try {
            Files.walkFileTree(pathOf(prefix), walker);
        } catch (IOException e) {
            throw failure("go through", prefix, e);
        }
    }

    static void createFolderOf(Path file) throws IOException {
        Path folder = file.getParent();
        if (folder == null || Files.isDirectory(folder)) {
            return;
        }
        createFolderOf(folder);
        try {
            Files.createDirectories(folder);
        } catch (FileAlreadyExistsException e) {
            throw new IOException(folder + " is not a folder", e);
        }
        syncFolderOf(folder);
    }

    static void syncFolderOf(Path file) throws IOException {
        if (FSYNC) {
            try (FileChannel folder = FileChannel.open(requireNonNull(file.getParent()), StandardOpenOption.READ)) {
                folder.force(true);
            }
        }
    }

    private static RuntimeException failure(String action, String location, IOException cause) {
        return new UncheckedIOException("cannot " + action + " " + location + ": " + cause, cause);
    }

    /** Passes over files that vanish during a walk. */
    private static class Walker extends SimpleFileVisitor<Path> {
        @Override
        public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
            if (failure instanceof NoSuchFileException) {
                return FileVisitResult.CONTINUE;
            }
            throw failure;
        }
    }

    private record LocalFile(String location) implements InputFile, OutputFile {
        @Override
        public long getLength() {
            try {
                return Files.size(pathOf(location));
            } catch (NoSuchFileException e) {
                throw new NotFoundException(e, "file %s does not exist", location);
            } catch (IOException e) {
                throw failure("read", location, e);
            }
        }

        @Override
        public SeekableInputStream newStream() {
            try {
                return new Input(new RandomAccessFile(pathOf(location).toFile(), "r"));
            } catch (FileNotFoundException e) {
                // Only the message tells a missing file, which may have been made since, from one that cannot be
                // opened.
                throw Files.notExists(pathOf(location))
                                || String.valueOf(e.getMessage()).endsWith("(No such file or directory)")
                        ? new NotFoundException(e, "file %s does not exist", location)
                        : failure("read", location, e);
            }
        }

        @Override
        public boolean exists() {
            return Files.exists(pathOf(location));
        }

        @Override
        public PositionOutputStream create() {
            if (exists()) {
                throw new AlreadyExistsException("file %s already exists", location);
            }
            return createOrOverwrite();
        }

        @Override
        public PositionOutputStream createOrOverwrite() {
            try {
                return new LocalOutput(pathOf(location));
            } catch (IOException e) {
                throw failure("write", location, e);
            }
        }

        @Override
        public InputFile toInputFile() {
            return this;
        }
    }

    private static final class Input extends SeekableInputStream {
        private final RandomAccessFile file;

        Input(RandomAccessFile file) {
            this.file = file;
        }

        @Override
        public long getPos() throws IOException {
            return file.getFilePointer();
        }

        @Override
        public void seek(long position) throws IOException {
            file.seek(position);
        }

        @Override
        public int read() throws IOException {
            return file.read();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            return file.read(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
