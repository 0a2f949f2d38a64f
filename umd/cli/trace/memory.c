// SPDX-License-Identifier: MIT
#include "umd/cli/trace/memory.h"

#include <stdlib.h>

#define CHUNK_SIZE (1u << 20)

static u8 *find_chunk(const struct sparse_memory *memory, unsigned int port, u64 address)
{
	for (unsigned int i = 0; i < memory->count; i++)
		if (memory->chunks[i].number == address / CHUNK_SIZE &&
		    memory->chunks[i].port == port)
			return memory->chunks[i].data;
	return NULL;
}

static u8 *add_chunk(struct sparse_memory *memory, unsigned int port, u64 address)
{
	u8 *data = memory->count < SPARSE_MAX_CHUNKS ? calloc(1, CHUNK_SIZE) : NULL;

	if (data)
		memory->chunks[memory->count++] =
			(struct sparse_chunk){ port, address / CHUNK_SIZE, data };
	return data;
}

static size_t part_in_chunk(u64 address, size_t size)
{
	size_t room = CHUNK_SIZE - address % CHUNK_SIZE;

	return size < room ? size : room;
}

bool sparse_read(void *memory, unsigned int port, u64 address, void *data, size_t size)
{
	for (size_t done = 0, part; done < size; done += part, address += part) {
		const u8 *chunk = find_chunk(memory, port, address);

		part = part_in_chunk(address, size - done);
		if (chunk)
			memcpy((u8 *)data + done, chunk + address % CHUNK_SIZE, part);
		else
			memset((u8 *)data + done, 0, part);
	}
	return true;
}

bool sparse_write(void *memory, unsigned int port, u64 address, const void *data, size_t size)
{
	for (size_t done = 0, part; done < size; done += part, address += part) {
		u8 *chunk = find_chunk(memory, port, address) ?: add_chunk(memory, port, address);

		if (!chunk)
			return false;
		part = part_in_chunk(address, size - done);
		memcpy(chunk + address % CHUNK_SIZE, (const u8 *)data + done, part);
	}
	return true;
}

void sparse_free(struct sparse_memory *memory)
{
	while (memory->count)
		free(memory->chunks[--memory->count].data);
}
