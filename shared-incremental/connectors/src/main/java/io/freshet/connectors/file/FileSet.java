package io.freshet.connectors.file;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.net.URL;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files that a path names: itself, those directly in it, or those that it matches as a glob. A folder or glob
 * leaves out names that begin with a dot or an underscore, under which writers keep unfinished files.
 */
final class FileSet {
    private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");
    private static final Pattern URL = Pattern.compile("(?s)[A-Za-z][\\w+.-]*://.*");

    private final Path root;
    private final PathMatcher matcher;
    private final int depth;

    private FileSet(Path root, PathMatcher matcher, int depth) {
        this.root = root;
        this.matcher = matcher;
        this.depth = depth;
    }

    /** Throws {@link IllegalArgumentException} for a text that is no local path or glob. */
    static FileSet of(String path) {
        checkArgument(!path.isBlank() && !URL.matcher(path).matches());
        Matcher wildcard = WILDCARD.matcher(path);
        if (!wildcard.find() || Files.exists(Path.of(path))) {
            return new FileSet(Path.of(path).toAbsolutePath().normalize(), name -> true, 1);
        }
        int globStart = path.lastIndexOf('/', wildcard.start()) + 1;
        String glob = path.substring(globStart);
        return new FileSet(
                Path.of(path.substring(0, globStart)).toAbsolutePath().normalize(),
                FileSystems.getDefault().getPathMatcher("glob:" + glob),
                glob.contains("**")
                        ? Integer.MAX_VALUE
                        : Splitter.on('/').splitToList(glob).size());
    }

    Path root() {
        return root;
    }

    /** The file of a name that {@link #list} gave. */
    Path resolve(String name) {
        return root.resolve(name);
    }

    /** The files by their names below the root; a root that is a file has the empty name. The root must exist. */
    Map<String, BasicFileAttributes> list() throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(root, BasicFileAttributes.class);
        if (attributes.isRegularFile()) {
            return Map.of("", attributes);
        }
        Map<String, BasicFileAttributes> files = new HashMap<>();
        collect(root, depth, files);
        return files;
    }

    private void collect(Path folder, int levels, Map<String, BasicFileAttributes> files) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, FileSet::isVisible)) {
            for (Path entry : entries) {
                try {
                    BasicFileAttributes attributes = Files.readAttributes(entry, BasicFileAttributes.class);
                    Path name = root.relativize(entry);
                    if (attributes.isRegularFile() && matcher.matches(name)) {
                        files.put(name.toString(), attributes);
                    } else if (levels > 1 && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                        collect(entry, levels - 1, files);
                    }
                } catch (NoSuchFileException removedWhileListing) {
                    // It is no longer one of the files.
                }
            }
        }
    }

    private static boolean isVisible(Path entry) {
        String name = String.valueOf(entry.getFileName());
        return !name.startsWith(".") && !name.startsWith("_");
    }
}
