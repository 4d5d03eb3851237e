package say

// What each command does.
var (
	NewProject        = Phrase{"create a project, and plan its goal", "创建项目并规划目标"}
	Use               = Phrase{"switch project", "切换项目"}
	PlanGoal          = Phrase{"plan a further goal", "规划新的目标"}
	DiscussPhase      = Phrase{"settle a phase's open decisions", "确定阶段的待定事项"}
	Assumptions       = Phrase{"show what an agent would assume", "查看智能体的假设"}
	PlanPhase         = Phrase{"plan a phase's tasks", "规划阶段的任务"}
	PlanGaps          = Phrase{"plan for requirements with no task", "为没有任务的需求做规划"}
	ExecutePhase      = Phrase{"work through a phase", "执行阶段"}
	Quick             = Phrase{"add one task and run it", "添加并运行一个任务"}
	Debug             = Phrase{"find a cause and propose a fix", "查找原因并提出修复"}
	VerifyWork        = Phrase{"pass or fail each requirement", "逐项验收需求"}
	NewMilestone      = Phrase{"add a milestone", "添加里程碑"}
	AuditMilestone    = Phrase{"check a milestone's evidence", "审核里程碑的证据"}
	CompleteMilestone = Phrase{"tag and archive a milestone", "为里程碑打标签并归档"}
	AddPhase          = Phrase{"add a last phase", "在末尾添加阶段"}
	InsertPhase       = Phrase{"add a phase after another", "在某阶段之后插入阶段"}
	RemovePhase       = Phrase{"remove a phase, after asking", "确认后移除阶段"}
	Progress          = Phrase{"show where things stand", "查看进度"}
	Health            = Phrase{"try all that a run needs", "检查运行所需的条件"}
	MapCodebase       = Phrase{"write notes on the code", "梳理代码库"}
	PauseWork         = Phrase{"stop after this iteration, and leave a handoff", "本轮结束后暂停，并留下交接记录"}
	ResumeWork        = Phrase{"show the handoff, and go on with the plan", "查看交接记录并继续执行计划"}
	AddTodo           = Phrase{"note an idea", "记录想法"}
	CheckTodos        = Phrase{"show the proposed tasks", "查看待批准的任务"}
	Settings          = Phrase{"change the project's settings, or your language", "修改项目设置或语言"}
	SetProfile        = Phrase{"choose a profile", "选择配置方案"}
	ApproveTask       = Phrase{"approve tasks or a held change", "批准任务或待审变更"}
	RejectTask        = Phrase{"send a change back", "退回变更"}
	AnswerTask        = Phrase{"answer an agent's question", "回答智能体的提问"}
	Report            = Phrase{"show what needs you, what to read, and the cost", "查看待处理事项、值得一看的变更和花费"}
	ShowGate          = Phrase{"show a phase's evidence", "查看阶段的证据"}
	Log               = Phrase{"show attempts", "查看尝试记录"}
	Cancel            = Phrase{"stop waiting for your text", "取消等待你的回复"}
	ShowHelp          = Phrase{"show this list", "显示此列表"}
	Update            = Phrase{"show the version and how to upgrade", "查看版本和升级方法"}
	JoinDiscord       = Phrase{"show the community's link", "查看社区链接"}
)
