package io.freshet.engine.state;

import static com.google.common.base.Preconditions.checkState;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A B+ tree from bytes to bytes, in a partition's local file. The inner nodes are few enough to stay cached, so a lookup
 * costs at most one read, and a change one read and one write, however large the tree is. Keys that share a prefix share
 * that cost.
 *
 * <p>A cell of an inner node has a child and the least key that may be under it; the first cell's key is never looked
 * at. A node is freed when it is empty, and is never merged.
 */
final class PagedTree {
    private final NodeCache cache;
    private final Cells cells;
    private final byte[] encoded = new byte[Node.MAX_CELL_BYTES];
    private int root;

    // Where the last search ended: a node and an index at each depth, down to the leaf's.
    private Node[] path = {};
    private int[] indexes = {};
    private int leafDepth;
    private boolean found;

    /** Is shown entries, whose bytes last until the partition's next operation, and says whether to go on. */
    @FunctionalInterface
    interface Visitor {
        boolean visit(Span key, Span value);
    }

    PagedTree(NodeCache cache) {
        this.cache = cache;
        cells = new Cells(cache.file());
        root = cache.create(true).page;
    }

    /** Says whether a key is there. The methods that take its place must come before any other use of the cache. */
    boolean find(Span key) {
        cache.makeRoom();
        Node node = cache.get(root);
        for (leafDepth = 0; !node.isLeaf(); leafDepth++) {
            int index = childIndex(node, key);
            remember(node, index);
            node = cache.get(node.child(index));
        }
        int index = search(node, 0, key);
        found = index >= 0;
        remember(node, found ? index : -index - 1);
        return found;
    }

    private void remember(Node node, int index) {
        if (leafDepth == path.length) {
            path = Arrays.copyOf(path, leafDepth + 1);
            indexes = Arrays.copyOf(indexes, leafDepth + 1);
        }
        path[leafDepth] = node;
        indexes[leafDepth] = index;
    }

    private int childIndex(Node node, Span key) {
        int index = search(node, 1, key);
        return index >= 0 ? index : -index - 2;
    }

    /** The key's index; or, as in {@link Arrays#binarySearch}, minus one less than where it would go. */
    private int search(Node node, int from, Span key) {
        int low = from;
        int high = node.count() - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = cells.compare(key, node, node.cell(middle));
            if (order == 0) {
                return middle;
            } else if (order > 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -low - 1;
    }

    /** Points at the value of the key that was found. */
    void readValue(Span value) {
        cells.readValue(path[leafDepth], foundCell(), value);
    }

    int valueLength() {
        return Cells.valueLength(path[leafDepth], foundCell());
    }

    private int foundCell() {
        return path[leafDepth].cell(indexes[leafDepth]);
    }

    /** Sets the value of the key that was looked for. */
    void put(Span key, Span value) {
        Node leaf = path[leafDepth];
        if (found) {
            int cell = foundCell();
            if (!leaf.valueOverflows(cell) && leaf.valueLength(cell) == value.length) {
                value.copyTo(leaf.bytes, leaf.valueStart(cell));
                leaf.dirty = true;
                return;
            }
            cells.remove(leaf, indexes[leafDepth]);
        }
        insert(leafDepth, indexes[leafDepth], cells.encode(key, value, encoded));
    }

    /** Adds the encoded cell to a node of the path. */
    private void insert(int depth, int index, int size) {
        Node node = path[depth];
        if (node.insert(index, encoded, size)) {
            return;
        }
        Node right = split(node, index, Arrays.copyOf(encoded, size));
        if (depth > 0) {
            insert(depth - 1, indexes[depth - 1] + 1, encodeChild(separator(node, right), right));
            return;
        }
        Node top = cache.create(false);
        top.insert(0, encoded, encodeChild(new Span(), node));
        top.insert(1, encoded, encodeChild(separator(node, right), right));
        root = top.page;
    }

    /** Shares a node's cells and one more between it and a new node, which follows it. */
    private Node split(Node left, int index, byte[] added) {
        List<byte[]> all = new ArrayList<>(left.count() + 1);
        for (int i = 0; i < left.count(); i++) {
            all.add(left.copyOfCell(i));
        }
        all.add(index, added);
        int half = all.stream().mapToInt(cell -> cell.length + 2).sum() / 2;
        Node right = cache.create(left.isLeaf());
        left.clear(left.isLeaf());
        int placed = 0;
        for (byte[] cell : all) {
            Node target = placed < half ? left : right;
            checkState(target.insert(target.count(), cell, cell.length), "Half of a split does not fit a page");
            placed += cell.length + 2;
        }
        return right;
    }

    /** A key that tells neighbours apart. Between leaves it is the shortest, which keeps inner nodes few. */
    private Span separator(Node left, Node right) {
        Span first = new Span();
        cells.readKey(right, right.cell(0), first);
        if (right.isLeaf()) {
            Span last = new Span();
            cells.readKey(left, left.cell(left.count() - 1), last);
            first.length = 1
                    + Arrays.mismatch(
                            last.bytes,
                            last.start,
                            last.start + last.length,
                            first.bytes,
                            first.start,
                            first.start + first.length);
        }
        return first;
    }

    private int encodeChild(Span key, Node child) {
        Span value = new Span();
        value.set(new byte[Integer.BYTES]);
        Pages.setInt(value.bytes, 0, child.page);
        return cells.encode(key, value, encoded);
    }

    /** Removes the key that was found. */
    void remove() {
        int depth = leafDepth;
        cells.remove(path[depth], indexes[depth]);
        while (depth > 0 && path[depth].count() == 0) {
            cache.delete(path[depth--]);
            cells.remove(path[depth], indexes[depth]);
        }
        for (Node top = path[0]; !top.isLeaf() && top.count() == 1; top = cache.get(root)) {
            root = top.child(0);
            cells.remove(top, 0);
            cache.delete(top);
        }
    }

    /**
     * Visits entries in order. The visitor may use the cache, but not change this tree.
     *
     * @param from the key to start at or beyond; null starts at the end that the walk leaves from
     */
    void walk(@Nullable Span from, boolean descending, Visitor visitor) {
        walk(root, from, descending, visitor);
    }

    private boolean walk(int page, @Nullable Span from, boolean descending, Visitor visitor) {
        cache.makeRoom();
        Node node = cache.get(page);
        int count = node.count();
        int first = firstIndex(node, from, descending);
        Span key = new Span();
        Span value = new Span();
        for (int index = first; index >= 0 && index < count; index += descending ? -1 : 1) {
            node = node.page == page ? node : cache.get(page);
            if (node.isLeaf()) {
                cells.readKey(node, node.cell(index), key);
                cells.readValue(node, node.cell(index), value);
                if (!visitor.visit(key, value)) {
                    return false;
                }
            } else if (!walk(node.child(index), index == first ? from : null, descending, visitor)) {
                return false;
            }
        }
        return true;
    }

    private int firstIndex(Node node, @Nullable Span from, boolean descending) {
        if (from == null) {
            return descending ? node.count() - 1 : 0;
        }
        if (!node.isLeaf()) {
            return childIndex(node, from);
        }
        int index = search(node, 0, from);
        return index >= 0 ? index : -index - (descending ? 2 : 1);
    }

    /** Frees every page. The tree is of no further use. */
    void drop() {
        drop(root);
    }

    private void drop(int page) {
        cache.makeRoom();
        for (int index = cache.get(page).count() - 1; index >= 0; index--) {
            if (!cache.get(page).isLeaf()) {
                drop(cache.get(page).child(index));
            }
            cells.remove(cache.get(page), index);
        }
        cache.delete(cache.get(page));
    }
}
