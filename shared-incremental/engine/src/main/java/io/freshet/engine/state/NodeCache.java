package io.freshet.engine.state;

import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * The recently used nodes of a partition's spilled shards. It grows into whatever room the budget has, and a changed node
 * is written only when it leaves. A clock's hand picks the one to leave, passing over those used since its last round.
 *
 * <p>Nodes leave only in {@link #makeRoom} and {@link #shrink}, so one operation on a tree may hold as many as it needs.
 */
final class NodeCache implements AutoCloseable {
    /** A node with its objects and its slot in the index. */
    private static final long NODE_BYTES = Node.BYTES + 80;

    private static final int LEAST_NODES = 8;
    private static final int MOST_SPARES = 4;

    private final PageFile file;
    private final MemoryBudget budget;
    private final LongConsumer account;
    private final List<Node> nodes = new ArrayList<>();
    private final Deque<Node> spares = new ArrayDeque<>();

    /** One more than each page's place among the nodes. */
    private HashIndex places = new HashIndex();

    private int hand;
    private int capacity;
    private boolean pressed;

    /** A cache that tells {@code account} of each change to its {@link #memoryBytes}. */
    NodeCache(Scratch scratch, LongConsumer account) {
        file = new PageFile(scratch.directory());
        budget = scratch.budget();
        this.account = account;
    }

    PageFile file() {
        return file;
    }

    Node get(int page) {
        int slot = places.first(hash(page));
        if (slot == HashIndex.NO_SLOT) {
            Node node = admit(page);
            file.read(page, node.bytes);
            return node;
        }
        Node node = nodes.get(places.address(slot) - 1);
        node.used = true;
        return node;
    }

    /** No two pages have the same hash, so a match in the index needs no check. */
    private static int hash(int page) {
        int spread = page * 0x9E3779B9;
        return spread ^ (spread >>> 16);
    }

    Node create(boolean leaf) {
        Node node = admit(file.allocate());
        node.clear(leaf);
        return node;
    }

    private Node admit(int page) {
        Node node = spares.isEmpty() ? new Node() : spares.pop();
        node.page = page;
        node.dirty = false;
        node.used = true;
        nodes.add(node);
        places.add(hash(page), nodes.size());
        return node;
    }

    void delete(Node node) {
        file.free(node.page);
        remove(places.address(places.first(hash(node.page))) - 1);
    }

    /** Takes a node out, and moves the last to its place. */
    private void remove(int place) {
        Node node = nodes.get(place);
        places.remove(hash(node.page), place + 1);
        Node last = nodes.remove(nodes.size() - 1);
        if (place < nodes.size()) {
            nodes.set(place, last);
            places.setAddress(places.first(hash(last.page)), place + 1);
        }
        node.page = Node.NO_PAGE;
        if (spares.size() < MOST_SPARES) {
            spares.push(node);
        }
    }

    /** Keeps the nodes that the last operation brought in, by growing or at the cost of others. */
    void makeRoom() {
        if (nodes.size() > capacity) {
            // Leaving some room spares the cache from shrinking again after the next write to a resident shard.
            if (capacity < LEAST_NODES || budget.room() > budget.limit() / 64) {
                resize(capacity + LEAST_NODES);
            } else {
                pressed = true;
            }
            evict();
        }
    }

    private void evict() {
        while (nodes.size() > capacity) {
            hand = hand + 1 < nodes.size() ? hand + 1 : 0;
            Node node = nodes.get(hand);
            if (node.used) {
                node.used = false;
                continue;
            }
            if (node.dirty) {
                file.write(node.page, node.bytes);
            }
            remove(hand);
        }
    }

    /** Whether the cache has wanted to grow, and found no room, since this was last asked. */
    boolean takePressed() {
        boolean was = pressed;
        pressed = false;
        return was;
    }

    /** Grows a little, whether or not the budget has room. */
    void grow() {
        resize(capacity + step());
    }

    /** Gives back some of the {@link #spareBytes}. */
    void shrink() {
        resize(Math.max(LEAST_NODES, capacity - step()));
        evict();
    }

    private int step() {
        return (int) Math.max(1, Math.min(capacity / 4, budget.limit() / 256 / NODE_BYTES));
    }

    private void resize(int newCapacity) {
        long change = (newCapacity - capacity) * NODE_BYTES;
        capacity = newCapacity;
        account.accept(change);
    }

    long memoryBytes() {
        return capacity * NODE_BYTES;
    }

    long spareBytes() {
        return Math.max(0, capacity - LEAST_NODES) * NODE_BYTES;
    }

    /** Drops every tree, and gives back the memory and the disk. New trees may follow. */
    @Override
    public void close() {
        nodes.clear();
        spares.clear();
        places = new HashIndex();
        resize(0);
        file.close();
    }
}
