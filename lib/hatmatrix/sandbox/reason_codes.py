"""Why a cell was stopped, or a job could not be completed. `reports.messages` words them."""

from hatmatrix.reasons import ReasonCode


class CellCode(ReasonCode):
    CPU_LIMIT = "cell_cpu_limit"
    WALL_TIME_LIMIT = "cell_wall_time_limit"
    MEMORY_LIMIT = "cell_memory_limit"
    PROCESS_LIMIT = "cell_process_limit"
    DISK_LIMIT = "cell_disk_limit"
    OUTPUT_LIMIT = "cell_output_limit"
    KERNEL_CRASHED = "cell_kernel_crashed"
    KERNEL_KILLED = "cell_kernel_killed"
    INTERRUPTED = "cell_interrupted"
    SYSTEM_ERROR = "cell_system_error"


class JobCode(ReasonCode):
    TOTAL_TIME_LIMIT = "job_total_time_limit"
    TOO_MANY_RESTARTS = "job_too_many_restarts"
    TOO_MANY_RETRIES = "job_too_many_retries"
    KERNEL_START_FAILED = "job_kernel_start_failed"
    WORKER_FAILED = "job_worker_failed"
    FORK_SERVER_DIED = "job_fork_server_died"
    CONFINEMENT_UNAVAILABLE = "job_confinement_unavailable"
