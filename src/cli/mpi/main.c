/* lightfast-mpi: `lightfast photon` on every rank that mpirun or srun starts. A failure of MPI
 * itself ends them all, as it does by default. */
#include "cli/cli.h"
#include "cli/photon_scale.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A message is its size, and then its bytes in pieces that an int can count. */
enum { TAG_SIZE, TAG_PIECE, PIECE_BYTES = 1 << 30, NAP_MICROSECONDS = 200 };

static int piece_bytes(size_t left)
{
    return left < PIECE_BYTES ? (int)left : PIECE_BYTES;
}

static lf_status send_message(void *, unsigned to, const void *data, size_t bytes, lf_error *)
{
    MPI_Send(&(uint64_t){bytes}, 1, MPI_UINT64_T, (int)to, TAG_SIZE, MPI_COMM_WORLD);
    for (size_t sent = 0; sent < bytes; sent += PIECE_BYTES)
        MPI_Send((const char *)data + sent, piece_bytes(bytes - sent), MPI_BYTE, (int)to, TAG_PIECE,
                 MPI_COMM_WORLD);
    return LF_OK;
}

/* Waiting within MPI would spin, and take a core from the photons. */
static int await_sender(void)
{
    for (;; usleep(NAP_MICROSECONDS)) {
        int found;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_SIZE, MPI_COMM_WORLD, &found, &status);
        if (found) return status.MPI_SOURCE;
    }
}

static lf_status receive_message(void *, unsigned *from, void **data, size_t *bytes, lf_error *)
{
    int sender = await_sender();
    uint64_t size;
    MPI_Recv(&size, 1, MPI_UINT64_T, sender, TAG_SIZE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    char *message = malloc(size + 1);
    if (!message) /* The sender would wait for ever. */
        return MPI_Abort(MPI_COMM_WORLD,
                         print_error(&(lf_error){"no memory for a rank's results"})),
               LF_ERR_MEMORY;
    for (size_t got = 0; got < size; got += PIECE_BYTES)
        MPI_Recv(message + got, piece_bytes(size - got), MPI_BYTE, sender, TAG_PIECE,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    *from = (unsigned)sender;
    *data = message;
    *bytes = size;
    return LF_OK;
}

static void find_place(MPI_Comm among, unsigned *rank, unsigned *size)
{
    MPI_Comm_rank(among, (int *)rank);
    MPI_Comm_size(among, (int *)size);
}

static int run_rank(int argc, char **argv)
{
    lf_team team = {.send = send_message, .receive = receive_message};
    photon_scale scale = {.team = &team};
    MPI_Comm machine;
    find_place(MPI_COMM_WORLD, &team.rank, &team.size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    find_place(machine, &scale.local_rank, &scale.local_size);
    MPI_Comm_free(&machine);

    bool named = argc && !strcmp(argv[0], "photon");
    if (named || !argc || argv[0][0] == '-')
        return photon_command_with(scale, argc - named, argv + named);
    lf_error err;
    error_set(&err, "lightfast-mpi runs only `photon`; use `lightfast` for \"%s\"", argv[0]);
    return team.rank ? EXIT_SUCCESS : print_error(&err);
}

int main(int argc, char **argv)
{
    int threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threading);
    int status = threading >= MPI_THREAD_SERIALIZED
                     ? start_command(run_rank, argc - 1, argv + 1)
                     : print_error(&(lf_error){"this MPI cannot be called from several threads"});
    MPI_Finalize();
    return status;
}
